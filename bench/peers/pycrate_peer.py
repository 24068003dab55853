"""Times pycrate for the comparison, by the protocol of otp_peer.erl.

Its arguments are a rule and the folder of a specification, which it compiles
into the current folder unless that is already done.
"""

import contextlib
import glob
import importlib
import os
import sys
import time
from types import ModuleType

from pycrate_asn1c import asnproc
from pycrate_asn1rt.asnobj import ASN1Obj


def load(folder: str) -> ModuleType:
    if not os.path.exists("compiled.py"):
        texts = [open(path, encoding="utf-8").read() for path in sorted(glob.glob(os.path.join(folder, "*.asn")))]
        asnproc.compile_text(texts)
        asnproc.generate_modules(asnproc.PycrateGenerator, "partial.py")
        os.replace("partial.py", "compiled.py")
    sys.path.insert(0, os.getcwd())
    return importlib.import_module("compiled")


def answer(spec: ModuleType, rule: str, request: str) -> str:
    operation, module, name, iterations, digits = request.split()
    message = getattr(getattr(spec, module.replace("-", "_")), name.replace("-", "_"))
    decode, encode = getattr(message, "from_" + rule), getattr(message, "to_" + rule)
    data = bytes.fromhex(digits)
    decode(data)
    again = encode()
    function, arguments = (decode, (data,)) if operation == "decode" else (encode, ())
    start = time.perf_counter_ns()
    for _ in range(int(iterations)):
        function(*arguments)
    return f"{time.perf_counter_ns() - start} {again.hex()}"


def main(rule: str, folder: str) -> None:
    ASN1Obj._SILENT = True
    with contextlib.redirect_stdout(None):
        spec = load(folder)
    for request in sys.stdin:
        try:
            reply = answer(spec, rule, request)
        except Exception:  # a message that pycrate cannot take is left out of its mean
            reply = "error"
        print(reply, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
