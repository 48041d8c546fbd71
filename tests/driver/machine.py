"""A virtual machine with Debian's kernel, the emulated card, and the programs under test."""
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import traceback
from base64 import b64decode, b64encode
from contextlib import ExitStack
from glob import glob
from pathlib import Path

import debian
from card.chip import Chip
from card.memory import RAM_BYTES
from card.pci import Device

# Only bounds a hang: no test passes or fails by the host's speed.
PATIENCE_S = 1800
KERNEL_OPTIONS = "console=ttyS0 panic=-1 oops=panic mitigations=off cryptomgr.notests tsc=reliable"


class MachineError(Exception):
    pass


def pack_root(root, archive, kernel, programs):
    """The guest's only file system. Programs come from this machine, with the libraries that they load here."""
    files = {"init": Path(__file__).with_name("init"), "bin/busybox": debian.guest_files() / "busybox"}
    files |= {f"lib/firmware/amdgpu/{file.name}": file for file in debian.guest_files().glob("*.bin")}
    files |= {f"modules/{file.name}": file for file in kernel.glob("*.ko")}
    files |= {f"bin/{Path(program).name}": program for program in programs}
    shared = re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", *programs], text=True))
    shared += ["/usr/share/libdrm/amdgpu.ids", "/usr/lib/locale/C.utf8/LC_CTYPE"]
    shared += glob("/lib/terminfo/t/tmux*") + glob("/usr/share/terminfo/t/tmux*")
    files |= {path.lstrip("/"): path for path in shared}
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / name)
    names = "\n".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    subprocess.run([root / "bin/busybox", "cpio", "-o", "-H", "newc", "-F", archive], input=names, text=True, cwd=root,
                   check=True, stderr=subprocess.DEVNULL)


def qemu_command(kernel, ram_fd, shell_fd):
    root = debian.qemu() / "usr"
    libraries = root / "lib/x86_64-linux-gnu"
    return [
        "setpriv", "--pdeathsig", "KILL",  # However the tests end, QEMU ends with them.
        libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, root / "bin/qemu-system-x86_64",
        "-L", root / "share/qemu", "-L", root / "share/seabios", "-nodefaults", "-no-reboot", "-display", "none",
        # The guest's clock counts a nanosecond an instruction and skips idle time, so the host's speed does not show.
        "-accel", "tcg", "-icount", "shift=0,sleep=off",
        # Under a hypervisor, amdgpu would take the card for one that is passed through.
        "-cpu", "qemu64,-hypervisor", "-machine", "q35,memory-backend=ram",
        "-object", f"memory-backend-file,id=ram,size={RAM_BYTES},share=on,mem-path=/proc/self/fd/{ram_fd}",
        "-kernel", kernel / "vmlinuz", "-initrd", "root.cpio", "-append", KERNEL_OPTIONS,
        "-serial", "stdio", "-chardev", f"socket,id=shell,fd={shell_fd}", "-serial", "chardev:shell",
        "-device", "pcie-root-port,id=slot1",
        "-device", '{"driver": "vfio-user-pci", "bus": "slot1", "rombar": 0, "x-msg-timeout": 60000, '
                   '"x-no-posted-writes": true, "socket": {"type": "unix", "path": "card"}}',
    ]


class Machine(ExitStack):
    """Stops at the end of its `with`. The kernel's messages, QEMU's and the card's go to the file `console`."""

    def __init__(self, console):
        super().__init__()
        self.console = console

    def boot(self, kernel, programs):
        work = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="wavetop-driver-")))
        pack_root(work / "root", work / "root.cpio", kernel, programs)
        log = self.enter_context(open(self.console, "w"))
        self.chip = Chip()
        self.callback(self.chip.memory.close)
        listener = self.enter_context(socket.create_server(str(work / "card"), family=socket.AF_UNIX))
        shell, theirs = map(self.enter_context, socket.socketpair())
        with theirs:
            fds = self.chip.memory.ram_fd, theirs.fileno()
            self.qemu = subprocess.Popen(qemu_command(kernel, *fds), cwd=work, pass_fds=fds,
                                         stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        server = threading.Thread(target=self.serve_card, args=(listener, log))
        server.start()
        self.callback(server.join)
        self.callback(listener.shutdown, socket.SHUT_RD)
        self.callback(self.qemu.wait)
        self.callback(self.qemu.kill)
        shell.settimeout(PATIENCE_S)
        self.shell, self.answers = shell, self.enter_context(shell.makefile())
        self.release = self.ask(b"").strip()

    def serve_card(self, listener, log):
        try:
            with listener.accept()[0] as connection:
                Device(self.chip).serve(connection)
        except Exception:
            traceback.print_exc(file=log)
            log.flush()
            self.qemu.kill()

    def ask(self, request):
        """Returns the next line from the guest's init."""
        try:
            self.shell.sendall(request)
            if line := self.answers.readline():
                return line
        except OSError:
            self.qemu.kill()
        raise MachineError(f"the virtual machine has stopped or does not answer: see {self.console}")

    def run(self, script, user):
        """Runs shell commands, up to the first that fails."""
        status, *streams = self.ask(b"%s %s\n" % (user.encode(), b64encode(script.encode()))).split(",")
        return subprocess.CompletedProcess(script, int(status), *(b64decode(text).decode() for text in streams))
