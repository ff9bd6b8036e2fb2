/* Building accesses, loads and stores, and forwarding a local's stores to its loads. */
#include "base/bits.h"
#include "ir/builder.h"

enum { LARGEST_FORWARDED_OBJECT = 64 << 10 };

struct wb_ir_cell {
  wb_value value;
  uint32_t block, epoch;
  uint8_t size; /* 0 if empty */
  bool rewritten;
};

uint32_t wb_ir_object_at(const wb_function *function, wb_value address, uint64_t *offset) {
  const wb_instruction *base = wb_ir_at(function, wb_ir_split_offset(function, address, offset));
  return base->opcode == WB_IR_OBJECT ? (uint32_t)base->immediate : 0;
}

wb_value wb_ir_extract(wb_ir_builder *builder, wb_value value, unsigned first, unsigned size) {
  value = wb_ir_with(builder, WB_IR_SHR_U, value, first * 8);
  value =
      wb_ir_unary(builder, size > 4 ? WB_IR_EXTEND_U : WB_IR_TRUNCATE, wb_ir_bits_for(size), value);
  return wb_ir_with(builder, WB_IR_AND, value, wb_low_bits(size * 8));
}

wb_value wb_ir_insert(wb_ir_builder *builder, unsigned bits, wb_value whole, wb_value part,
                      unsigned first) {
  part =
      wb_ir_with(builder, WB_IR_SHL, wb_ir_unary(builder, WB_IR_EXTEND_U, bits, part), first * 8);
  return whole ? wb_ir_binary(builder, WB_IR_OR, whole, part) : part;
}

wb_value wb_ir_access(wb_ir_builder *builder, const wb_ir_site *site, wb_value address) {
  wb_function *function = builder->function;
  uint64_t offset;
  wb_space space = function->objects.items[wb_ir_object_at(function, address, &offset)].space;
  if (space == WB_SPACE_LOCAL || space == WB_SPACE_GLOBAL) return 0;
  WB_PUSH(function->context, function->sites, *site);
  return wb_ir_append(builder, (wb_instruction){.opcode = WB_IR_ACCESS,
                                                .bits = 32,
                                                .a = address,
                                                .immediate = function->sites.count - 1});
}

static bool holds(const wb_object *object, uint64_t offset, unsigned size) {
  return offset < object->size && size <= object->size - offset;
}

static struct wb_ir_cell *cells_of(wb_ir_builder *builder, uint32_t index) {
  wb_function *function = builder->function;
  struct wb_ir_tables *tables = builder->tables;
  const wb_object *object = &function->objects.items[index];
  if (object->space != WB_SPACE_LOCAL || object->size > LARGEST_FORWARDED_OBJECT) return NULL;
  while (tables->cells.count <= index) WB_PUSH(function->context, tables->cells, NULL);
  if (!tables->cells.items[index])
    tables->cells.items[index] = WB_NEW(function->context, struct wb_ir_cell, object->size);
  return tables->cells.items[index];
}

static bool is_current(const wb_ir_builder *builder, const struct wb_ir_cell *cell,
                       bool immutable) {
  if (cell->block == builder->block && cell->epoch == builder->tables->epoch) return true;
  /* Only a leaf is sure to be available in every block. */
  return immutable && !cell->rewritten &&
         wb_ir_is_leaf(wb_ir_at(builder->function, cell->value)->opcode);
}

static wb_value forward(wb_ir_builder *builder, const struct wb_ir_cell *cells, bool immutable,
                        uint32_t offset, unsigned size) {
  for (uint32_t back = 0; back <= offset && back + size <= 8; back++) {
    const struct wb_ir_cell *cell = &cells[offset - back];
    if (cell->size >= back + size)
      return is_current(builder, cell, immutable) ? wb_ir_extract(builder, cell->value, back, size)
                                                  : 0;
  }
  if (size == 1) return 0;
  wb_value low = forward(builder, cells, immutable, offset, size / 2);
  wb_value high = low ? forward(builder, cells, immutable, offset + size / 2, size / 2) : 0;
  if (!high) return 0;
  unsigned bits = wb_ir_bits_for(size);
  return wb_ir_insert(builder, bits, wb_ir_insert(builder, bits, 0, low, 0), high, size / 2);
}

static wb_value known_contents(wb_ir_builder *builder, wb_value address, unsigned size) {
  uint64_t offset;
  uint32_t index = wb_ir_object_at(builder->function, address, &offset);
  const wb_object *object = &builder->function->objects.items[index];
  if (!holds(object, offset, size)) return 0;
  if (object->immutable && object->initial) {
    uint64_t number = 0;
    for (unsigned i = size; i--;) number = number << 8 | object->initial[offset + i];
    return wb_ir_constant(builder, wb_ir_bits_for(size), number);
  }
  const struct wb_ir_cell *cells = cells_of(builder, index);
  return cells ? forward(builder, cells, object->immutable, (uint32_t)offset, size) : 0;
}

wb_value wb_ir_load(wb_ir_builder *builder, wb_value access, wb_value address, unsigned size,
                    uint32_t label) {
  wb_value known = known_contents(builder, address, size);
  if (known) return known;
  return wb_ir_append(builder, (wb_instruction){.opcode = WB_IR_LOAD,
                                                .bits = (uint8_t)wb_ir_bits_for(size),
                                                .a = address,
                                                .c = access,
                                                .label = label,
                                                .immediate = size});
}

static void remember(wb_ir_builder *builder, struct wb_ir_cell *cells, uint32_t offset,
                     unsigned size, wb_value value) {
  bool rewritten = false;
  for (uint32_t at = offset - WB_MIN(offset, 7u); at < offset + size; at++) {
    if (!cells[at].size || at + cells[at].size <= offset) continue;
    rewritten |= cells[at].rewritten || cells[at].block != builder->block;
    cells[at].size = 0;
  }
  if (value)
    cells[offset] = (struct wb_ir_cell){value, builder->block, builder->tables->epoch,
                                        (uint8_t)size, rewritten};
}

/* The object that an address with a varying offset evidently points into, or 0. */
static uint32_t root_object(const wb_function *function, wb_value address) {
  const wb_instruction *at = wb_ir_at(function, address);
  for (int steps = 0; steps < 8 && at->opcode == WB_IR_ADD; steps++) at = wb_ir_at(function, at->a);
  return at->opcode == WB_IR_OBJECT ? (uint32_t)at->immediate : 0;
}

bool wb_ir_is_local(const wb_function *function, wb_value address) {
  return function->objects.items[root_object(function, address)].space == WB_SPACE_LOCAL;
}

void wb_ir_store(wb_ir_builder *builder, wb_value access, wb_value address, unsigned size,
                 wb_value value, uint32_t label) {
  wb_function *function = builder->function;
  uint64_t offset;
  uint32_t index = wb_ir_object_at(function, address, &offset);
  struct wb_ir_cell *cells =
      holds(&function->objects.items[index], offset, size) ? cells_of(builder, index) : NULL;
  if (cells) {
    remember(builder, cells, (uint32_t)offset, size, value);
  } else {
    function->objects.items[root_object(function, address)].immutable = false;
    builder->tables->epoch++;
  }
  wb_ir_append(builder, (wb_instruction){.opcode = WB_IR_STORE,
                                         .bits = 32,
                                         .a = address,
                                         .b = value,
                                         .c = access,
                                         .label = label,
                                         .immediate = size});
}
