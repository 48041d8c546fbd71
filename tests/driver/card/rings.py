"""The rings and their packets. Each ring is a generator, which yields when it has to wait."""
import struct
from itertools import islice

from .memory import join
from .waves import Dispatch

# nvd.h
NOP_WORD, DISPATCH_DIRECT, WRITE_DATA, INDIRECT_BUFFER = 0xffff1000, 0x15, 0x37, 0x3f
RELEASE_MEM, MAP_QUEUES = 0x49, 0xa2
FIRST_REGISTER = {0x76: 0x2c00, 0x79: 0xc000}  # SET_SH_REG, SET_UCONFIG_REG
# navi10_sdma_pkt_open.h, and how many words follow each header.
NOP, COPY, WRITE, INDIRECT, FENCE, TRAP, POLL_REGMEM, COND_EXE = 0, 1, 2, 4, 5, 6, 8, 9
CONST_FILL, PTEPDE, SRBM_WRITE, GCR_REQ = 11, 12, 14, 17
SDMA_LENGTHS = {COPY: 6, WRITE: 3, INDIRECT: 5, FENCE: 3, TRAP: 1, POLL_REGMEM: 5, COND_EXE: 4, CONST_FILL: 4,
                PTEPDE: 9, SRBM_WRITE: 2, GCR_REQ: 4}
# An interrupt's client (soc15_ih_clientid.h) and source.
END_OF_PIPE, SDMA_TRAP = (0x14, 181), (0x8, 224)


class Ring:
    """Work is done in order and at once, so what the driver's packets wait for has always happened."""
    POINTER_STEP = 1
    dispatch = None

    def __init__(self, chip, base, size_words, read_pointer_address):
        self.chip, self.memory, self.write_pointer = chip, chip.memory, 0
        self.progress = self.run(base, size_words, read_pointer_address)

    def run(self, base, size_words, read_pointer_address):
        fetched = 0
        while True:
            while not (count := (self.write_pointer // self.POINTER_STEP - fetched) % size_words):
                yield
            before_end = min(count, size_words - fetched % size_words)
            words = self.memory.read_words(base + 4 * (fetched % size_words), before_end)
            words += self.memory.read_words(base, count - before_end)
            fetched += count
            self.memory.write(read_pointer_address, struct.pack("<Q", self.write_pointer))
            yield from self.execute(iter(words), 0)


class CommandRing(Ring):
    """A graphics or compute queue, or the KIQ, through which the driver starts the others."""

    def __init__(self, chip, descriptor, ring_id=0):
        """`descriptor` is an MQD from its word 128 on (v10_structs.h), which is also the order of the registers."""
        super().__init__(chip, join(*descriptor[8:10]) << 8, 2 << (descriptor[17] & 63), join(*descriptor[11:13]))
        self.ring_id = ring_id

    def execute(self, words, vmid):
        for header in words:
            if header == NOP_WORD:
                continue
            opcode, body = header >> 8 & 0xff, list(islice(words, (header >> 16 & 0x3fff) + 1))
            if opcode == INDIRECT_BUFFER:
                buffer_vmid = body[2] >> 24 & 15
                buffer = self.memory.read_words(join(*body[:2]), body[2] & 0xfffff, buffer_vmid)
                yield from self.execute(iter(buffer), buffer_vmid)
            elif opcode == DISPATCH_DIRECT:
                self.dispatch = Dispatch(self.chip, vmid, groups=body[0])
                while not self.dispatch.has_ended():
                    yield
                self.dispatch = None
            elif opcode in FIRST_REGISTER:
                self.write_registers(FIRST_REGISTER[opcode] + (body[0] & 0xffff), body[1:])
            elif opcode == WRITE_DATA and body[0] >> 8 & 15:
                self.memory.write_words(join(*body[1:3]), body[3:], vmid)
            elif opcode == WRITE_DATA:
                self.write_registers(body[1], body[3:])
            elif opcode == RELEASE_MEM:
                self.memory.write_words(join(*body[2:4]), body[4:4 + (body[1] >> 29)], vmid)
                if body[1] >> 24 & 7:
                    self.chip.interrupt(*END_OF_PIPE, self.ring_id)
            elif opcode == MAP_QUEUES:
                self.map_queue(*body[:4])

    def write_registers(self, first, values):
        for register, value in enumerate(values, first):
            self.chip.write(register, value)

    def map_queue(self, selection, doorbell, *mqd):
        """A ring reset ends with this too, so the new ring replaces the hung one."""
        is_graphics = selection >> 26 & 7 == 4
        queue, pipe, me = selection >> 13 & 7, selection >> 16 & 3, 0 if is_graphics else (selection >> 18 & 7) + 1
        descriptor = self.memory.read_words(join(*mqd) + 4 * 128, 18)
        self.chip.rings[doorbell >> 2] = CommandRing(self.chip, descriptor, queue << 4 | me << 2 | pipe)


class CopyRing(Ring):
    """SDMA, with which the driver clears and moves buffers and writes page tables."""
    POINTER_STEP = 4

    def execute(self, words, vmid):
        for header in words:
            opcode = header & 0xff
            body = list(islice(words, header >> 16 & 0x3fff if opcode == NOP else SDMA_LENGTHS[opcode]))
            if opcode == INDIRECT:
                buffer_vmid = header >> 16 & 15
                buffer = self.memory.read_words(join(*body[:2]), body[2], buffer_vmid)
                yield from self.execute(iter(buffer), buffer_vmid)
            elif opcode == COPY:
                self.memory.write(join(*body[4:6]), self.memory.read(join(*body[2:4]), body[0] + 1, vmid), vmid)
            elif opcode == WRITE:
                self.memory.write_words(join(*body[:2]), list(islice(words, body[2] + 1)), vmid)
            elif opcode == FENCE:
                self.memory.write_words(join(*body[:2]), body[2:], vmid)
            elif opcode == TRAP:
                self.chip.interrupt(*SDMA_TRAP, 0)
            elif opcode == CONST_FILL:
                self.memory.write(join(*body[:2]), bytes([body[2] & 0xff]) * (body[3] + 1), vmid)
            elif opcode == PTEPDE:
                flags, first, step = join(*body[2:4]), join(*body[4:6]), body[6]
                entries = [first + i * step | flags for i in range(body[8] + 1)]
                self.memory.write(join(*body[:2]), struct.pack(f"<{len(entries)}Q", *entries), vmid)
            elif opcode == SRBM_WRITE:
                self.chip.write(body[0] & 0x3ffff, body[1])
