"""A Navi 24 as its registers show it. They are numbered in words; most only keep what is written to them."""
import os
from collections import Counter

from . import tables
from .firmware import PowerController, SecurityProcessor
from .memory import VRAM_BYTES, VRAM_START, Memory, join
from .rings import CommandRing, CopyRing

# Each is its block's base plus the offset in the kernel's include/asic_reg.
MM_INDEX, MM_DATA, MM_INDEX_HI, PCIE_INDEX2, PCIE_DATA2 = 0, 1, 6, 0xe, 0xf
IH_RB_CNTL, IH_RB_BASE, IH_RB_BASE_HI, IH_RB_WPTR, IH_RB_WPTR_ADDR_HI, IH_RB_WPTR_ADDR_LO = (
    0x1120, 0x1121, 0x1122, 0x1124, 0x1125, 0x1126)
SDMA_RB_CNTL, SDMA_RB_BASE, SDMA_RB_BASE_HI, SDMA_RB_RPTR_ADDR_HI, SDMA_RB_RPTR_ADDR_LO, SDMA_DOORBELL_OFFSET = (
    0x12e0, 0x12e1, 0x12e2, 0x12e8, 0x12e9, 0x130b)
GRBM_STATUS, GRBM_GFX_INDEX, SQ_IND_INDEX, SQ_IND_DATA, SQ_CMD = 0x2004, 0xc200, 0x2378, 0x2379, 0x237b
CP_MQD_BASE_ADDR, CP_HQD_ACTIVE, CP_HQD_PQ_DOORBELL_CONTROL = 0x3209, 0x320b, 0x3218
GRAPHICS_BLOCK = range(0x2000, 0x2400)  # GRBM, CP and SQ, with all their status registers.
CONSTANTS = {
    0x7: 0x200,  # BIOS scratch 7: the video BIOS has initialised the card.
    0xde3: VRAM_BYTES >> 20,  # RCC_CONFIG_MEMSIZE
    0xe27: 0xffffffff,  # GPU_HDP_FLUSH_DONE
    0x1285: 1,  # SDMA0_STATUS_REG: idle
    0x263e: 0x242,  # GB_ADDR_CONFIG
    0x295c: VRAM_START >> 24,  # GCMC_VM_FB_LOCATION_BASE
    0x1a86c: VRAM_START >> 24,  # MMMC_VM_FB_LOCATION_BASE
    0xeca0: 0,  # RLC_SAFE_MODE: the request is done.
    0xee8d: 1 << 31,  # RLC_RLCS_BOOTLOAD_STATUS: complete
    0x3b10024 // 4: 1,  # MP1_FIRMWARE_FLAGS: running
    **{first + engine: 0xffff for engine in range(18)
       for first in (0x2891, 0x1a6f5, 0x1a6d1)},  # The ACK of each hub's TLB flushes, and the MMHUB's semaphores.
}
STATUS_IDLE, STATUS_DISPATCHING = 0x00003008, 0xa0403008  # DB_CLEAN and CB_CLEAN; with GUI_ACTIVE, CP_BUSY and SPI_BUSY


class Chip:
    def __init__(self):
        self.registers = Counter()
        self.memory = Memory(self.registers)
        self.rings = {}  # By doorbell.
        self.interrupt_fd = None
        self.gfxoff_allowed = False
        self.reads, self.reads_in_gfxoff = Counter(), Counter()  # By register, for the tests.
        self.readers = {
            MM_DATA: self.read_vram,
            PCIE_DATA2: lambda: self.read(self.registers[PCIE_INDEX2] // 4),
            GRBM_STATUS: lambda: STATUS_DISPATCHING if self.running_dispatch() else STATUS_IDLE,
            SQ_IND_DATA: self.read_wave,
        }
        self.writers = {
            PCIE_DATA2: lambda value: self.write(self.registers[PCIE_INDEX2] // 4, value),
            SDMA_RB_CNTL: self.start_sdma,
            CP_HQD_ACTIVE: self.start_kiq,
            SQ_CMD: self.command_waves,
        }
        self.firmware = PowerController(self), SecurityProcessor(self)
        self.memory.write(VRAM_START, tables.video_bios())
        self.memory.write(VRAM_START + VRAM_BYTES - (64 << 10), tables.ip_discovery())

    def read(self, register):
        self.reads[register] += 1
        if register in GRAPHICS_BLOCK and self.gfxoff_allowed and not self.running_dispatch():
            self.reads_in_gfxoff[register] += 1
        if register in self.readers:
            return self.readers[register]()
        return CONSTANTS.get(register, self.registers[register])

    def write(self, register, value):
        self.registers[register] = value
        if register in self.writers:
            self.writers[register](value)

    def pair(self, low, high):
        return join(self.registers[low], self.registers[high])

    def read_vram(self):
        offset = self.registers[MM_INDEX_HI] << 31 | self.registers[MM_INDEX] & 0x7fffffff
        return self.memory.read_words(VRAM_START + offset, 1)[0]

    def start_sdma(self, control):
        if control & 1:
            self.rings[self.registers[SDMA_DOORBELL_OFFSET] >> 2] = CopyRing(
                self, self.pair(SDMA_RB_BASE, SDMA_RB_BASE_HI) << 8, 1 << (control >> 1 & 31),
                self.pair(SDMA_RB_RPTR_ADDR_LO, SDMA_RB_RPTR_ADDR_HI))

    def start_kiq(self, active):
        if active:
            doorbell = self.registers[CP_HQD_PQ_DOORBELL_CONTROL] >> 2 & 0x3ffffff
            self.rings[doorbell] = CommandRing(self, [self.registers[CP_MQD_BASE_ADDR + i] for i in range(18)])

    def ring_doorbell(self, doorbell, write_pointer):
        if doorbell in self.rings:
            self.rings[doorbell].write_pointer = write_pointer
            next(self.rings[doorbell].progress)

    def running_dispatch(self):
        """First lets a ring go on if its dispatch has ended."""
        for ring in self.rings.values():
            if ring.dispatch:
                next(ring.progress)
            if ring.dispatch:
                return ring.dispatch
        return None

    def interrupt(self, client, source, ring_id):
        offset, ring_bytes = self.registers[IH_RB_WPTR], 4 << (self.registers[IH_RB_CNTL] >> 1 & 31)
        entry = [ring_id << 16 | source << 8 | client] + [0] * 7  # amdgpu_ih_decode_iv_helper()
        self.memory.write_words((self.pair(IH_RB_BASE, IH_RB_BASE_HI) << 8) + offset, entry)
        self.registers[IH_RB_WPTR] = (offset + 4 * len(entry)) % ring_bytes
        self.memory.write_words(self.pair(IH_RB_WPTR_ADDR_LO, IH_RB_WPTR_ADDR_HI), [self.registers[IH_RB_WPTR]])
        os.eventfd_write(self.interrupt_fd, 1)

    def command_waves(self, command):
        """Only SETHALT. So the waves outlast the kill that Linux 6.12 tries before it resets their ring."""
        if command & 15 == 1 and (dispatch := self.running_dispatch()):
            dispatch.halted = bool(command >> 8 & 1)

    def read_wave(self):
        bank, selection = self.registers[GRBM_GFX_INDEX], self.registers[SQ_IND_INDEX]
        if selection & 1 << 11:  # AUTO_INCR
            self.registers[SQ_IND_INDEX] += 1 << 16
        dispatch = self.running_dispatch()
        place = bank >> 8 & 0xff, bank >> 2 & 0x3f, bank & 3, selection & 31
        return dispatch.read_wave(place, selection >> 16, lane=selection >> 5 & 63) if dispatch else 0
