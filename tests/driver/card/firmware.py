"""The answers of the card's two firmware processors, each behind a mailbox of registers."""
import struct

from .memory import join

POWER_CAP_W = 96
# By wavetop's key: the value, and where SmuMetrics_V2_t has it (smu11_driver_if_sienna_cichlid.h).
SENSORS = {
    "clock.gfx_mhz": (2145, [0, 52, 54]),
    "clock.mem_mhz": (1124, [8, 60, 62]),
    "power.gpu_w": (71, [72]),
    "temp.edge_c": (53, [74]),
    "temp.junction_c": (67, [76]),
    "temp.mem_c": (58, [78]),
    "fan.speed_rpm": (1730, [122]),
}
MP0_C2PMSG, MP1_C2PMSG = 0x16040, 0x16240


class PowerController:
    """The SMU. Its messages are in smu_v11_0_7_ppsmc.h."""
    MESSAGE, ARGUMENT, RESPONSE = (MP1_C2PMSG + number for number in (66, 82, 90))
    SET_TABLE_HIGH, SET_TABLE_LOW, TRANSFER_TABLE, GET_DPM_FREQ_BY_INDEX = 0xe, 0xf, 0x12, 0x1f
    ALLOW_GFXOFF, DISALLOW_GFXOFF = 0x28, 0x29
    ANSWERS = {0x2: 0x492000, 0x3: 0xd,  # The versions of the firmware and of its interface.
               0xc: 0xffffffff, 0xd: 0xffffffff,  # All features are running.
               0x1d: 400, 0x1e: 2600,  # Every clock's range, in MHz.
               0x33: POWER_CAP_W}

    def __init__(self, chip):
        self.chip, self.arguments = chip, {}
        chip.readers[self.RESPONSE] = lambda: 1
        chip.writers[self.MESSAGE] = self.answer

    def answer(self, message):
        argument = self.arguments[message] = self.chip.registers[self.ARGUMENT]
        result = self.ANSWERS.get(message, 0)
        if message == self.GET_DPM_FREQ_BY_INDEX:
            result = {0: 400, 1: 2600, 0xff: 2}[argument & 0xff]  # The last asks how many levels there are.
        elif message == self.TRANSFER_TABLE:
            self.chip.memory.write(join(self.arguments[self.SET_TABLE_LOW], self.arguments[self.SET_TABLE_HIGH]),
                                   self.metrics())
        elif message in (self.ALLOW_GFXOFF, self.DISALLOW_GFXOFF):
            self.chip.gfxoff_allowed = message == self.ALLOW_GFXOFF
        self.chip.registers[self.ARGUMENT] = result

    def metrics(self):
        table = bytearray(156)
        for value, offsets in SENSORS.values():
            for offset in offsets:
                struct.pack_into("<H", table, offset, value)
        struct.pack_into("<H", table, 64, 100 if self.chip.running_dispatch() else 0)  # AverageGfxActivity
        return table


class SecurityProcessor:
    """The PSP (psp_v11_0.c, psp_gfx_if.h). It loads nothing, and reports each command as done."""
    FRAME_WORDS = 16
    WRITE_POINTER, RING_LOW, RING_HIGH, RING_BYTES, SIGN_OF_LIFE = (MP0_C2PMSG + n for n in (67, 69, 70, 71, 81))

    def __init__(self, chip):
        self.chip = chip
        for mailbox in 33, 35, 64:
            chip.readers[MP0_C2PMSG + mailbox] = lambda: 1 << 31
        chip.readers[self.SIGN_OF_LIFE] = self.sign_of_life
        chip.writers[self.WRITE_POINTER] = self.complete

    def sign_of_life(self):
        """It counts once the boot loader has been told to start the secure OS."""
        self.chip.registers[self.SIGN_OF_LIFE] += self.chip.registers[MP0_C2PMSG + 35] == 0x20000
        return self.chip.registers[self.SIGN_OF_LIFE]

    def complete(self, write_pointer):
        """The driver waits for each command, so only the last frame is new."""
        registers, memory = self.chip.registers, self.chip.memory
        offset = 4 * (write_pointer - self.FRAME_WORDS) % registers[self.RING_BYTES]
        frame = memory.read_words(join(registers[self.RING_LOW], registers[self.RING_HIGH]) + offset, 6)
        memory.write_words(join(*frame[0:2]) + 880, [4 << 20])  # resp.tmr_size
        memory.write_words(join(*frame[3:5]), frame[5:])
