"""A dispatch of the shader in client.c, the only one that the card knows, and its waves."""
from .memory import join
from .tables import SHADER_ARRAYS, WGPS_PER_ARRAY

COMPUTE_PGM_LO, COMPUTE_USER_DATA_0 = 0x2e0c, 0x2e40
# Offsets in the shader.
WAIT_OFFSET, BRANCH_OFFSET = 8, 16
# What SQ_IND_INDEX selects (gc_10_3_0_offset.h).
STATUS, GPR_ALLOC, IB_STS, PC_LO, PC_HI, INST_DW0 = 0x102, 0x105, 0x107, 0x108, 0x109, 0x10a
HW_ID1, HW_ID2, FIRST_SGPR, EXEC_LO, FIRST_VGPR = 0x117, 0x118, 0x200, 0x27e, 0x400


class Dispatch:
    """Each workgroup is one wave. Every third stands at the shader's branch, and the others wait for its load."""

    def __init__(self, chip, vmid, groups):
        self.memory, self.vmid, self.halted = chip.memory, vmid, False
        self.shader = join(chip.registers[COMPUTE_PGM_LO], chip.registers[COMPUTE_PGM_LO + 1]) << 8
        self.user_data = [chip.registers[COMPUTE_USER_DATA_0 + i] for i in range(2)]
        # By shader array, WGP, SIMD and slot. No two of these run alike, so that a mix-up shows.
        self.waves = {(n % SHADER_ARRAYS, n // 2 % WGPS_PER_ARRAY, n % 3, n): n for n in range(groups)}

    def has_ended(self):
        return not self.halted and self.memory.read_words(join(*self.user_data), 1, self.vmid) != (0,)

    def read_wave(self, place, index, lane):
        if place not in self.waves:
            return 0
        (array, wgp, simd, slot), group = place, self.waves[place]
        waits = group % 3 != 2
        pc = self.shader + (WAIT_OFFSET if waits else BRANCH_OFFSET)
        return {
            STATUS: 1 << 16 | self.halted << 13,  # VALID, HALT
            GPR_ALLOC: 1 << 8,  # Eight VGPRs.
            IB_STS: waits << 8,  # LGKM_CNT
            PC_LO: pc & 0xffffffff,
            PC_HI: pc >> 32,
            INST_DW0: self.memory.read_words(pc, 1, self.vmid)[0],
            HW_ID1: array << 16 | wgp << 10 | simd << 8 | slot,
            HW_ID2: self.vmid << 24,
            EXEC_LO: 0xffffffff,
            FIRST_SGPR: self.user_data[0],
            FIRST_SGPR + 1: self.user_data[1],
            FIRST_SGPR + 2: group,
            FIRST_VGPR: lane,
        }.get(index, 0)
