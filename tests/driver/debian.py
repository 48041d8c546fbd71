"""Fetches Debian's packages with an apt of its own, and unpacks them into a cache. Nothing is installed."""
import fcntl
import lzma
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "wavetop-driver-tests"
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
PUBLIC_MIRROR = "http://deb.debian.org/debian"
RELEASE, BACKPORTS = "trixie", "trixie-backports"
# The machine's own settings, such as its proxy, still apply. Its hooks would want root.
APT_SETTINGS = """
#clear APT::Update;
Dir::State "{0}"; Dir::State::lists "{1}"; Dir::State::status "{0}/status";
Dir::Cache "{0}"; Dir::Cache::archives "{0}";
Dir::Etc::sourcelist "{0}/sources.list"; Dir::Etc::sourceparts "/dev/null";
APT::Install-Recommends "false"; APT::Sandbox::User "root"; Acquire::Languages "none";
"""


class FetchError(Exception):
    pass


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise FetchError(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")
    return done.stdout


class Apt:
    def __init__(self, directory):
        if not shutil.which("apt-get") or not KEYRING.exists():
            raise FetchError("cannot fetch from Debian: this needs apt and the package debian-archive-keyring")
        self.directory = directory
        sources = output("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)").split()
        mirror = next((uri for uri in sources if uri.endswith(("/debian/", "/debian.list/"))), PUBLIC_MIRROR)
        (CACHE / "lists/partial").mkdir(parents=True, exist_ok=True)
        (directory / "status").touch()  # Nothing is installed. apt takes its locks beside this file.
        (directory / "apt.conf").write_text(APT_SETTINGS.format(directory, CACHE / "lists"))
        (directory / "sources.list").write_text("".join(
            f"deb [arch=amd64 signed-by={KEYRING}] {mirror} {suite} main non-free-firmware\n"
            for suite in (RELEASE, BACKPORTS)))
        self.run("apt-get", "update", "--error-on=any")

    def run(self, program, *args):
        return output(program, "-c", "apt.conf", *args, cwd=self.directory)

    def unpack(self, target):
        for package in self.directory.glob("*.deb"):
            output("dpkg-deb", "--extract", package, target)


def cached(name, fill):
    """The cache's directory `name`, which fill(apt, directory) makes the first time."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / name).exists():
            print(f"Fetching {name} from Debian into {CACHE}", flush=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as work:
                result = Path(work, "result")
                result.mkdir()
                fill(Apt(Path(work)), result)
                result.rename(CACHE / name)
    return CACHE / name


def qemu():
    """With all its libraries, since it is built for another release. The vfio-user client needs QEMU 10.1."""
    def fill(apt, directory):
        apt.run("apt-get", "install", "--download-only", "--yes", "--target-release", BACKPORTS, "qemu-system-x86")
        apt.unpack(directory)
    return cached("qemu", fill)


def guest_files():
    """BusyBox, and the firmware files. The driver reads their headers, and the card runs none of them."""
    def fill(apt, directory):
        apt.run("apt-get", "download", "busybox-static", "firmware-amd-graphics")
        root = apt.directory / "root"
        apt.unpack(root)
        for file in root / "usr/bin/busybox", *root.glob("usr/lib/firmware/amdgpu/beige_goby_*"):
            shutil.copy(file, directory)
    return cached("guest", fill)


def kernel(version):
    """The newest build of Linux `version`: vmlinuz, and amdgpu.ko with the modules that it needs, numbered in order."""
    def fill(apt, directory):
        names = apt.run("apt-cache", "pkgnames", "linux-").split()
        builds = sorted((tuple(map(int, found.groups())), name) for name in names
                        if (found := re.fullmatch(r"linux-image-(\d+)\.(\d+)\.(\d+)\+deb\d+-amd64", name)))
        images = {f"{major}.{minor}": name for (major, minor, _), name in builds}
        if version not in images:
            raise FetchError(f"KERNEL={version}: Debian's {RELEASE} and {BACKPORTS} have no such kernel: "
                             f"choose one of {', '.join(images)}")
        # Newer kernels come in parts, and their image package is empty.
        parts = {images[version].replace("image", part) for part in ("image", "binary", "modules")}
        apt.run("apt-get", "download", *parts.intersection(names))
        root = apt.directory / "root"
        apt.unpack(root)
        shutil.copy(next(root.rglob("vmlinuz*")), directory / "vmlinuz")
        modules = {file.name.split(".")[0].replace("-", "_"): file for file in root.rglob("*.ko.xz")}
        for number, (name, code) in enumerate(load_order("amdgpu", modules, {}).items()):
            (directory / f"{number:02}-{name}.ko").write_bytes(code)

    if not re.fullmatch(r"\d+\.\d+", version):
        raise FetchError(f"KERNEL={version}: not a version of Linux: give two numbers, such as 7.3 or 6.12")
    return cached(f"linux-{version}", fill)


def load_order(name, modules, loaded):
    """Adds to `loaded` the code of a module, after that of those that it depends on."""
    if name not in loaded:
        code = lzma.decompress(modules[name].read_bytes())
        for other in re.findall(r"[\w-]+", re.search(rb"\0depends=([^\0]*)", code)[1].decode()):
            load_order(other.replace("-", "_"), modules, loaded)
        loaded[name] = code
    return loaded
