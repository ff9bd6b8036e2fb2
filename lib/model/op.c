/* The operations and their names. */
#include "model/bounds.h"
#include "model/rule.h"

#include <string.h>

static bool spells(const char *text, size_t length, const char *name) {
  return length && *text == *name && strlen(name) == length && !memcmp(text, name, length);
}

static bool find_row(const char *name, size_t length, wb_op first, wb_op last, wb_op *op) {
  for (wb_op row = first; row <= last; row++) {
    if (!spells(name, length, wb_op_rows[row].name)) continue;
    *op = row;
    return true;
  }
  return false;
}

bool wb_op_find(const char *name, size_t length, wb_op *op) {
  static const char *const atomics[] = {"atom",     "atom.exch", "atom.max", "atom.min",
                                        "atom.sub", "atom.and",  "atom.or",  "atom.xor",
                                        "atom.inc", "atom.dec"};
  const size_t suffix = sizeof ".trans" - 1;
  if (find_row(name, length, WB_LOAD, WB_LOAD_CONSTANT, op)) return true;
  if (length > suffix && spells(name + length - suffix, suffix, ".trans"))
    return find_row(name, length - suffix, WB_LDMATRIX_X1, WB_STMATRIX_X4, op);
  for (size_t i = 0; i < sizeof atomics / sizeof *atomics; i++) {
    if (!spells(name, length, atomics[i])) continue;
    *op = WB_ATOMIC;
    return true;
  }
  return false;
}

static bool is_op(wb_op op) { return (unsigned)op < WB_OP_COUNT; }

const char *wb_op_name(wb_op op) { return is_op(op) ? wb_op_rows[op].name : "unknown"; }

wb_kind wb_op_kind(wb_op op) { return is_op(op) ? (wb_kind)wb_op_rows[op].kind : WB_SHARED_LOAD; }

uint32_t wb_op_lanes(wb_op op) { return UINT32_MAX >> (is_op(op) ? wb_op_rows[op].idle_lanes : 0); }

uint32_t wb_op_widths(const wb_arch *arch, wb_op op) { return wb_rule_widths(arch, op); }

const char *wb_evidence_name(wb_evidence evidence) {
  return evidence == WB_MEASURED     ? "measured"
         : evidence == WB_DOCUMENTED ? "documented"
                                     : "inferred";
}
