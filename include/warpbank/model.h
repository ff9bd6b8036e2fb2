/* GPU generations, and the cost of one warp's request on them. */
#ifndef WARPBANK_MODEL_H
#define WARPBANK_MODEL_H

#include "status.h"

WB_BEGIN_API

typedef enum wb_op {
  WB_LOAD,
  WB_STORE,
  WB_LDMATRIX_X1, /* .trans costs the same */
  WB_LDMATRIX_X2,
  WB_LDMATRIX_X4,
  WB_STMATRIX_X1,
  WB_STMATRIX_X2,
  WB_STMATRIX_X4,
  WB_ATOMIC,      /* add, exch, min, max and the like */
  WB_ATOMIC_CAS,  /* compare-and-swap */
  WB_ATOMIC_INC1, /* an add of the literal 1 */
  WB_ATOMIC_LOOP, /* one that compiles to a compare-and-swap loop, such as a float add */
  WB_CP_ASYNC_CA,
  WB_CP_ASYNC_CG,
  WB_LOAD_CONSTANT,
  WB_OP_COUNT
} wb_op;

/* The total that an operation counts towards. */
typedef enum wb_kind {
  WB_SHARED_LOAD,
  WB_SHARED_STORE,
  WB_SHARED_ATOMIC,
  WB_CONSTANT_LOAD,
  WB_KIND_COUNT
} wb_kind;

/* What an answer rests on, strongest first. */
typedef enum wb_evidence { WB_MEASURED, WB_DOCUMENTED, WB_INFERRED } wb_evidence;

/* One instruction of one warp: a byte address a lane, the active lanes, bytes a lane. */
typedef struct wb_request {
  uint32_t address[32];
  uint32_t mask;
  uint8_t op, width;
} wb_request;

/* The first four figures are the worst case; the best differs only where the rule is open. */
typedef struct wb_cost {
  uint16_t wavefronts, conflicts, cycles, ways;
  uint16_t wavefronts_min, conflicts_min, ways_min;
  uint8_t evidence; /* a wb_evidence */
  bool invalid;     /* wb_request_check says why */
} wb_cost;

typedef struct wb_arch {
  const char *name;
  uint32_t capability; /* 90 for sm_90 */
  uint32_t threads_per_block;
  uint32_t shared_bytes_per_block;
  uint32_t constant_bytes;
  uint32_t banks, bank_bytes;
} wb_arch;

/* Takes "sm_90", "sm_90a", "sm_35:8" (8-byte banks) or a card, "GTX 1080". NULL if unknown. */
WB_API const wb_arch *wb_arch_find(const char *name);
/* The generations, oldest first; NULL past the last. */
WB_API const wb_arch *wb_arch_at(size_t index);
/* Copies `base` with other banks; 0 keeps a figure. */
WB_API wb_status wb_arch_with_banks(const wb_arch *base, uint32_t banks, uint32_t bank_bytes,
                                    wb_arch *arch, wb_error *error);
/* The most bytes that one wavefront carries. */
WB_API uint32_t wb_arch_pass_bytes(const wb_arch *arch);

WB_API wb_status wb_cost_one(const wb_arch *arch, const wb_request *request, wb_cost *cost);
/* Costs every request, and returns WB_BAD_REQUEST if any is marked invalid. */
WB_API wb_status wb_cost_many(const wb_arch *arch, const wb_request *requests, size_t count,
                              wb_cost *costs);
/* Explains an invalid request, naming the lane. */
WB_API wb_status wb_request_check(const wb_arch *arch, const wb_request *request, wb_error *error);

/* Two lanes of a request's worst group that take different passes through one bank. */
typedef struct wb_clash {
  uint8_t lanes[2];
  uint8_t bank; /* meaningless for constant memory, which has none */
} wb_clash;
/* False if the request has no conflict. */
WB_API bool wb_request_clash(const wb_arch *arch, const wb_request *request, wb_clash *clash);

/* Operations by their names in traces: "ld", "st", "ldmatrix.x4.trans", "atom.add", "ld.const". */
WB_API bool wb_op_find(const char *name, size_t length, wb_op *op);
WB_API const char *wb_op_name(wb_op op);
WB_API wb_kind wb_op_kind(wb_op op);
WB_API const char *wb_evidence_name(wb_evidence evidence);

WB_END_API

#endif
