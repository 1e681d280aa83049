"""The Wapiti command line, run from libwapiti: ``python _wapiti_main.py LIBRARY ARGS...``.

It gets a process of its own because the library exits on any error.
"""

import ctypes
import os
import sys

if __name__ == "__main__":
    arguments = [b"wapiti", *map(os.fsencode, sys.argv[2:])]
    argv = (ctypes.c_char_p * (len(arguments) + 1))(*arguments, None)
    sys.exit(ctypes.CDLL(sys.argv[1]).main(len(arguments), argv))
