import subprocess
import sys

from laughline.device.store.erasure import OUTBOX_FOLDER
from laughline.device.sync.outbox import open_outbox
from laughline.host.files import make_state_dir

# The unit's UMask, and the system calls that its RestrictSUIDSGID makes fail, by the position of their mode.
UNDER_THE_UNIT = """
import ctypes, errno, os, pathlib, stat, sys
from laughline.device.sync.outbox import open_outbox

seccomp, ALLOW, ERRNO, MASKED_EQUAL = ctypes.CDLL("libseccomp.so.2"), 0x7FFF0000, 0x50000, 7
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
for call, mode in {"mkdir": 1, "mkdirat": 2, "chmod": 1, "fchmod": 1, "fchmodat": 2}.items():
    test = (ctypes.c_uint64 * 3)(MASKED_EQUAL << 32 | mode, stat.S_ISGID, stat.S_ISGID)
    number = seccomp.seccomp_syscall_resolve_name(call.encode())
    seccomp.seccomp_rule_add_array(rules, ERRNO | errno.EPERM, number, 1, test)
assert seccomp.seccomp_load(rules) == 0
os.umask(0o007)
state = pathlib.Path(sys.argv[1])
try:
    (state / "refused").mkdir(0o2770)
except PermissionError:
    with open_outbox(state) as outbox:
        outbox.confirm("clinic", [bytes(12)])
"""


def test_the_outbox_is_made_where_the_setgid_bit_may_not_be_asked_for(tmp_path):
    make_state_dir(state := tmp_path / "state")
    subprocess.run([sys.executable, "-c", UNDER_THE_UNIT, state], check=True)
    assert (state / OUTBOX_FOLDER).stat().st_mode & 0o7777 == 0o2770
    with open_outbox(state) as outbox:
        assert bytes(12) in outbox


def test_an_outbox_made_from_a_shell_is_open_to_the_service(tmp_path):
    with open_outbox(tmp_path):
        assert (tmp_path / OUTBOX_FOLDER).stat().st_mode & 0o7777 == 0o2770
