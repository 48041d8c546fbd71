"""The importer reads a kernel tree whole, or says which file it could not read and writes nothing."""
import json
import subprocess
import sys

from support import PATIENCE_S, ROOT, ProgramTest

AMD = "drivers/gpu/drm/amd"
DMA_HEADER = """#define SDMA_OP_TRAP 6
** Definitions for SDMA_PKT_TRAP packet
/*define for INT_CONTEXT word*/
#define SDMA_PKT_TRAP_INT_CONTEXT_int_context_offset 1
"""


def small_kernel():
    """Each file that the recipes name, with one entry in the kernel's way of writing it."""
    files = {
        "Makefile": "VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 0\n",
        f"{AMD}/include/vega10_ip_offset.h": "#define GC_BASE__INST0_SEG0 0x00002000\n",
        f"{AMD}/amdgpu/amdgpu_drv.c": "{ PCI_DEVICE(0x1002, 0x6780), .driver_data = CHIP_TAHITI },\n",
        "include/drm/drm_pciids.h": "{0x1002, 0x6798, PCI_ANY_ID, PCI_ANY_ID, 0, 0, CHIP_TAHITI|RADEON_NEW_MEMMAP},\n",
    }
    for recipe in json.loads((ROOT / "asicdb/sets.json").read_text())["sets"].values():
        for source in recipe["sources"]:
            stem = f"{AMD}/include/asic_reg/{source['header']}"
            files[f"{stem}_offset.h"] = "#define regUVD_STATUS 0x10\n#define regRCC_IOV_FUNC_IDENTIFIER 0x11\n"
            files[f"{stem}_sh_mask.h"] = "#define UVD_STATUS__RBC_BUSY_MASK 0x00000001L\n"
    for driver, recipe in json.loads((ROOT / "asicdb/packets.json").read_text())["drivers"].items():
        files[f"{AMD}/amdgpu/{driver}.c"] = f"{driver}_allowed_read_registers[] = {{\n\t{{mmGRBM_STATUS}},\n}};\n"
        files |= {f"{AMD}/amdgpu/{header}": "#define PACKET3_NOP 0x10\n" for header in recipe["pm4"]}
        if "dma" in recipe:
            files[f"{AMD}/amdgpu/{recipe['dma']}"] = DMA_HEADER
    for driver in ("si", "cik"):
        files[f"drivers/gpu/drm/radeon/{driver}.c"] = f"int {driver}_get_allowed_info_register(\ncase GRBM_STATUS:\n}}"
    return files


class ImportTest(ProgramTest):
    def run_import(self, files):
        for name, text in files.items():
            path = self.folder / "linux" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        command = [sys.executable, ROOT / "asicdb/import_kernel.py", self.folder / "linux", "-o", self.folder / "out"]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)

    def test_pci_ids_are_read_in_both_ways_of_writing_them(self):
        done = self.run_import(small_kernel())
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(json.loads((self.folder / "out/pci_ids.json").read_text())["entries"], {"tahiti": "6780 6798"})

    def test_a_table_that_comes_out_empty_stops_the_import(self):
        for name in (f"{AMD}/amdgpu/amdgpu_drv.c", "include/drm/drm_pciids.h", f"{AMD}/include/vega10_ip_offset.h",
                     f"{AMD}/include/asic_reg/gc/gc_9_1_offset.h", f"{AMD}/include/asic_reg/gc/gc_12_0_0_sh_mask.h",
                     f"{AMD}/amdgpu/soc21.c", "drivers/gpu/drm/radeon/cik.c", f"{AMD}/amdgpu/nvd.h",
                     f"{AMD}/amdgpu/navi10_sdma_pkt_open.h"):
            with self.subTest(name):
                done = self.run_import(small_kernel() | {name: "/* Written in a new way. */\n"})
                self.assertEqual(done.returncode, 1)
                self.assertIn(f"{name}: found no ", done.stderr)
                self.assertFalse((self.folder / "out").exists())
