"""What the driver reads in VRAM to learn which chip it has: the video BIOS and the IP discovery table."""
import struct

from .firmware import POWER_CAP_W

SHADER_ARRAYS, WGPS_PER_ARRAY = 2, 4
GC_BASES = 0x1260, 0xa000, 0x1c000
# Hardware id (soc15_hw_ip.h), version and register bases (beige_goby_ip_offset.h). There is no display.
IP_BLOCKS = {
    "MP1": (1, (11, 0, 13), [0x16000]),
    "THM": (3, (11, 0, 5), [0x16600]),
    "SMUIO": (4, (11, 0, 10), [0x16800, 0x16a00]),
    "GC": (11, (10, 3, 5), GC_BASES),
    "VCN": (12, (3, 0, 33), [0x7800, 0x7e00]),  # Linux 6.12 insists on one, but lets it be fused off.
    "MMHUB": (34, (2, 1, 2), [0x1a000]),
    "ATHUB": (35, (2, 1, 2), [0xc00]),
    "OSSSYS": (40, (5, 0, 3), [0x10a0]),
    "HDP": (41, (5, 0, 4), [0xf20]),
    "SDMA0": (42, (5, 2, 5), GC_BASES),
    "NBIF": (108, (3, 3, 3), [0, 0x14, 0xd20, 0x10400]),
    "MP0": (255, (11, 0, 13), [0x16000]),
}


def video_bios():
    """The structs are those of atomfirmware.h, and fields that are not named here are 0."""
    rom = bytearray(0x2000)

    def put(offset, layout, *values):
        struct.pack_into("<" + layout, rom, offset, *values)

    header, commands, data, firmware, smu, vram, dpm, powerplay = *range(0x200, 0x900, 0x100), 0x1000
    put(0, "BBB", 0x55, 0xaa, len(rom) // 512)
    put(0x30, "10s", b" 761295520")  # ATOM_ATI_MAGIC
    put(0x48, "H", header)
    put(0x80, "16s", b"WAVETOP-TEST")  # The part number.
    put(header + 4, "4s22xHH", b"ATOM", commands, data)
    # Each table's place in the master data table, and its size and revision.
    for slot, table, *head in ((8, dpm, 296, 4, 9), (12, firmware, 108, 3, 4), (20, smu, 28, 3, 1),
                               (34, powerplay, 802 + 1888, 15, 0), (60, vram, 108, 2, 5)):
        put(data + slot, "H", table)
        put(table, "HBB", *head)
    put(smu + 16, "I", 10000)  # core_refclk_10khz
    put(vram + 20, "B16xBBB", 1, 0x70, 4, 4)  # One module of GDDR6, with four channels of 16 bits.
    put(powerplay + 28, "H", 115)  # software_shutdown_temp
    pptable = powerplay + 802  # PPTable_beige_goby_t
    put(pptable + 12, "H", POWER_CAP_W)  # SocketPowerLimitAc
    put(pptable + 52, "3H", 100, 110, 105)  # TemperatureLimit: edge, hotspot, memory
    return rom


def ip_discovery():
    """The structs are those of discovery.h."""
    header_bytes, list_header_bytes = 60, 80
    die = struct.pack("<HH", 0, len(IP_BLOCKS)) + b"".join(
        struct.pack(f"<HxB3Bx{len(bases)}I", hardware_id, len(bases), *version, *bases)
        for hardware_id, version, bases in IP_BLOCKS.values())
    blocks = struct.pack("<4sHH4xHHH62x", b"IPDS", 1, list_header_bytes + len(die), 1, 0,
                         header_bytes + list_header_bytes) + die
    shape = dict(se=1, wgp0_per_sa=WGPS_PER_ARRAY, wgp1_per_sa=0, rb_per_se=4, gl2c=8, gprs=1024, max_gs_thds=32,
                 gs_table_depth=32, gsprim_buff_depth=1792, parameter_cache_depth=512, double_offchip_lds_buffer=1,
                 wave_size=32, max_waves_per_simd=16, max_scratch_slots_per_cu=32, lds_size=64, sc_per_se=2,
                 sa_per_se=SHADER_ARRAYS, packer_per_sc=2, gl2a=2)
    graphics = struct.pack("<4sHH20I", b"GC", 1, 0, 88, *shape.values())
    fused_off = struct.pack("<4s4xH126x", b"HARV", IP_BLOCKS["VCN"][0])
    index = body = b""
    for table in blocks, graphics, fused_off:
        index += struct.pack("<3H2x", header_bytes + len(body), sum(table), len(table))
        body += table
    summed = struct.pack("<H48s", header_bytes + len(body), index) + body
    return struct.pack("<IHHH", 0x28211407, 1, 0, sum(summed)) + summed
