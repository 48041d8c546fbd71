"""Serves the chip to QEMU as a PCI device, by the protocol in QEMU's docs/interop/vfio-user.rst."""
import os
import socket
import struct

VERSION, DMA_MAP, DMA_UNMAP, GET_INFO, GET_REGION_INFO, GET_IRQ_INFO, SET_IRQS, READ, WRITE = 1, 2, 3, 4, 5, 7, 8, 9, 10
HEADER, REPLY, NO_REPLY = struct.Struct("<HHIII"), 1, 16
ACCESS = struct.Struct("<QII")
# Regions and interrupts are numbered as in linux/vfio.h.
VRAM, DOORBELLS, REGISTERS, CONFIG, MSI = 0, 2, 5, 7, 1
REGION_BYTES = {VRAM: 256 << 20, DOORBELLS: 2 << 20, REGISTERS: 1 << 20, CONFIG: 256}


def config_space():
    config = bytearray(REGION_BYTES[CONFIG])
    struct.pack_into("<4HI", config, 0, 0x1002, 0x743f, 0, 0x10, 0x030000c1)  # A Radeon RX 6500 XT.
    config[0x10] = config[0x18] = 0xc  # BARs 0 and 2 have 64 bits, and are prefetchable.
    config[0x34] = 0x40  # The capabilities: MSI, and PCI Express at 16 GT/s on four lanes.
    struct.pack_into("<BBH", config, 0x40, 0x05, 0x60, 0x80)
    struct.pack_into("<BBH8xI2xH", config, 0x60, 0x10, 0, 2, 0x44, 0x44)
    return config


class Device:
    def __init__(self, chip):
        self.chip, self.config = chip, config_space()

    def serve(self, connection):
        """Until QEMU hangs up."""
        while True:
            header, fds, _, _ = socket.recv_fds(connection, HEADER.size, 1)
            if not header:
                return
            number, command, size, flags, _ = HEADER.unpack(header)
            request = connection.recv(size - HEADER.size, socket.MSG_WAITALL) if size > HEADER.size else b""
            reply, reply_fds = self.answer(command, request, fds)
            for fd in fds:
                os.close(fd)
            if not flags & NO_REPLY:
                header = HEADER.pack(number, command, HEADER.size + len(reply), REPLY, 0)
                socket.send_fds(connection, [header, reply], reply_fds)

    def answer(self, command, request, fds):
        if command == READ:
            offset, region, size = ACCESS.unpack(request)
            return request + self.read(region, offset, size), []
        if command == WRITE:
            offset, region, _ = ACCESS.unpack_from(request)
            self.write(region, offset, request[ACCESS.size:])
            return request[:ACCESS.size], []
        if command == VERSION:
            return request[:4] + b'{"capabilities": {}}\0', []
        if command == GET_INFO:
            return struct.pack("<4I", 16, 2, 9, 5), []  # A PCI device, with 9 regions and 5 kinds of interrupt.
        if command == GET_REGION_INFO:
            region, = struct.unpack_from("<8xI", request)
            mapped = [self.chip.memory.vram_fd] if region == VRAM else []
            return struct.pack("<4I2Q", 32, 7 if mapped else 3, region, 0, REGION_BYTES.get(region, 0), 0), mapped
        if command == GET_IRQ_INFO:
            kind, = struct.unpack_from("<8xI", request)
            return struct.pack("<4I", 16, 1, kind, kind == MSI), []
        if command == SET_IRQS and fds:
            self.chip.interrupt_fd = os.dup(fds[0])
        # DMA_MAP needs no action, since the card has all of the guest's RAM from the start.
        return request if command == DMA_UNMAP else b"", []

    def read(self, region, offset, size):
        if region == REGISTERS:
            return self.chip.read(offset // 4).to_bytes(size, "little")
        return {CONFIG: self.config, VRAM: self.chip.memory.vram}[region][offset:offset + size]

    def write(self, region, offset, data):
        value = int.from_bytes(data, "little")
        if region == REGISTERS:
            self.chip.write(offset // 4, value)
        elif region == DOORBELLS:
            self.chip.ring_doorbell(offset // 4, value)
        elif region == CONFIG and offset == 4:  # The command register.
            self.config[4:6] = data[:2]
