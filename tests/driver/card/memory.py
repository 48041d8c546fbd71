"""What the card can address: its VRAM and the guest's RAM, through the page tables that the driver writes."""
import mmap
import os
import struct

VRAM_BYTES, RAM_BYTES, PAGE_BYTES = 4080 << 20, 1 << 30, 4096
VRAM_START = 0x80_0000_0000
# In the graphics hub. The 64-bit ones follow each other, by VMID.
GCVM_CONTEXT0_CNTL, GCVM_CONTEXT0_PAGE_TABLE_BASE_ADDR, GCVM_CONTEXT0_PAGE_TABLE_START_ADDR = 0x285c, 0x28c7, 0x28e7
PTE_VALID, PTE_SYSTEM, PDE_PTE = 1, 2, 1 << 54  # amdgpu_vm.h
PDE_ADDRESS, PTE_ADDRESS = 0xffff_ffff_ffc0, 0xffff_ffff_f000


def join(low, high):
    return high << 32 | low


def shared_memory(size):
    fd = os.memfd_create("memory")
    os.ftruncate(fd, size)
    return fd, mmap.mmap(fd, size)


class Memory:
    def __init__(self, registers):
        self.registers = registers
        self.vram_fd, self.vram = shared_memory(VRAM_BYTES)
        self.ram_fd, self.ram = shared_memory(RAM_BYTES)

    def close(self):
        for fd, mapping in (self.vram_fd, self.vram), (self.ram_fd, self.ram):
            mapping.close()
            os.close(fd)

    def follow(self, entry, address_bits, offset):
        if not entry & PTE_VALID:
            raise LookupError("the card was given an address that is not mapped")
        return self.ram if entry & PTE_SYSTEM else self.vram, (entry & address_bits) + offset

    def locate(self, address, vmid):
        """The mapping that holds an address, and the offset in it."""
        if vmid == 0 and 0 <= address - VRAM_START < VRAM_BYTES:
            return self.vram, address - VRAM_START
        entry, first_page = (join(self.registers[low + 2 * vmid], self.registers[low + 2 * vmid + 1])
                             for low in (GCVM_CONTEXT0_PAGE_TABLE_BASE_ADDR, GCVM_CONTEXT0_PAGE_TABLE_START_ADDR))
        offset = address % (1 << 48) - first_page * PAGE_BYTES
        for level in range(self.registers[GCVM_CONTEXT0_CNTL + vmid] >> 1 & 3, -1, -1):
            index, offset = divmod(offset, PAGE_BYTES << 9 * level)
            entry, = struct.unpack_from("<Q", *self.follow(entry, PDE_ADDRESS, 8 * index))
            if entry & PDE_PTE:
                break
        return self.follow(entry, PTE_ADDRESS, offset)

    def pages(self, address, size, vmid):
        end = address + size
        while address < end:
            length = min(end - address, PAGE_BYTES - address % PAGE_BYTES)
            mapping, offset = self.locate(address, vmid)
            yield memoryview(mapping)[offset:offset + length]
            address += length

    def read(self, address, size, vmid=0):
        return b"".join(self.pages(address, size, vmid))

    def write(self, address, data, vmid=0):
        rest = memoryview(data)
        for page in self.pages(address, len(data), vmid):
            page[:], rest = rest[:len(page)], rest[len(page):]

    def read_words(self, address, count, vmid=0):
        return struct.unpack(f"<{count}I", self.read(address, 4 * count, vmid))

    def write_words(self, address, words, vmid=0):
        self.write(address, struct.pack(f"<{len(words)}I", *words), vmid)
