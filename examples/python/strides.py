"""Prints what a strided load of floats costs, through ctypes.

    python3 strides.py [GENERATION]

The loader must find libwarpbank.so.0.1: run ldconfig, or set LD_LIBRARY_PATH.
"""

import ctypes
import sys

WB_LOAD = 0


class Request(ctypes.Structure):
    """wb_request, in warpbank/model.h."""

    _fields_ = [
        ("address", ctypes.c_uint32 * 32),
        ("mask", ctypes.c_uint32),
        ("op", ctypes.c_uint8),
        ("width", ctypes.c_uint8),
    ]


class Cost(ctypes.Structure):
    """wb_cost, in warpbank/model.h."""

    _fields_ = [
        ("wavefronts", ctypes.c_uint16),
        ("conflicts", ctypes.c_uint16),
        ("cycles", ctypes.c_uint16),
        ("ways", ctypes.c_uint16),
        ("wavefronts_min", ctypes.c_uint16),
        ("conflicts_min", ctypes.c_uint16),
        ("ways_min", ctypes.c_uint16),
        ("evidence", ctypes.c_uint8),
        ("invalid", ctypes.c_bool),
    ]


library = ctypes.CDLL("libwarpbank.so.0.1")
library.wb_arch_find.argtypes = [ctypes.c_char_p]
library.wb_arch_find.restype = ctypes.c_void_p
library.wb_cost_one.argtypes = [
    ctypes.c_void_p,
    ctypes.POINTER(Request),
    ctypes.POINTER(Cost),
]


def load_cost(generation: str, addresses: list[int]) -> Cost:
    """The cost of a warp's 4-byte load from these 32 byte addresses."""
    arch = library.wb_arch_find(generation.encode())
    if not arch:
        raise ValueError(f"unknown generation {generation}")
    request = Request(tuple(addresses), 0xFFFFFFFF, WB_LOAD, 4)
    cost = Cost()
    if library.wb_cost_one(arch, request, cost):
        raise ValueError("an address is misaligned or outside shared memory")
    return cost


def main() -> None:
    generation = sys.argv[1] if len(sys.argv) > 1 else "sm_90"
    for stride in (1, 2, 8, 32, 33):
        cost = load_cost(generation, [4 * stride * i for i in range(32)])
        print(f"stride {stride}: {cost.ways}-way")


if __name__ == "__main__":
    main()
