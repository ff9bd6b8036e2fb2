/* What a compiler can tell about accesses and their addresses. */
#ifndef WB_IR_COMPILER_ADDRESS_H
#define WB_IR_COMPILER_ADDRESS_H

#include "ir/ir.h"

/* The low 32 bits of a value, as object + base + offset. */
typedef struct wb_form {
  uint64_t base; /* a linear hash of the varying part, so sums in any order agree; 0 if none */
  uint32_t offset, object;
  uint32_t oldest, newest; /* the first and last block that the varying part comes from */
  uint32_t zeros;          /* low bits that are 0 in the varying part */
} wb_form;

/* By value. With `placed`, an object is as aligned as its offset; else only as declared. */
const wb_form *wb_ir_forms(const wb_function *function, bool placed);
uint32_t wb_ir_object_zeros(const wb_function *function, uint32_t index, bool placed);

typedef struct wb_bytes {
  wb_form form;
  uint32_t size;
  uint32_t array; /* 0 if not known; all extern arrays count as one */
} wb_bytes;

/* `x` is an ACCESS, or a LOAD or STORE of one. */
wb_bytes wb_ir_bytes_of(const wb_function *function, const wb_form *forms, const wb_instruction *x);
bool wb_bytes_are_same(const wb_bytes *a, const wb_bytes *b);
bool wb_bytes_may_overlap(const wb_bytes *a, const wb_bytes *b);

/* NULL unless `x` is an ACCESS. */
static inline wb_ir_site *wb_ir_site_of(const wb_function *function, const wb_instruction *x) {
  return x->opcode == WB_IR_ACCESS ? &function->sites.items[x->immediate] : NULL;
}
/* An ordinary shared load or store, which a compiler may move, merge or drop. */
static inline bool wb_site_is_plain(const wb_ir_site *site, wb_op op) {
  return site && site->op == op && site->space == WB_SPACE_SHARED && !site->is_volatile;
}
static inline bool wb_site_writes(const wb_ir_site *site) {
  return site && site->op != WB_LOAD && site->op != WB_LOAD_CONSTANT &&
         (site->op < WB_LDMATRIX_X1 || site->op > WB_LDMATRIX_X4);
}
/* No access moves across these. */
static inline bool wb_ir_is_fence(const wb_instruction *x) { return x->opcode >= WB_IR_ESCAPE; }
static inline bool wb_ir_is_write(const wb_function *function, const wb_instruction *x) {
  return wb_ir_is_fence(x) || wb_site_writes(wb_ir_site_of(function, x));
}

/* Takes an ACCESS out at the next rebuild, and keeps its site for the report. */
void wb_ir_remove_access(wb_function *function, wb_value access, const char *why);

#endif
