#include "base/names.h"

#include <string.h>

struct wb_name_entry {
  const char *name;
  uint32_t length, hash;
  void *value;
};

static uint32_t hash_name(const char *name, size_t length) {
  uint32_t hash = 2166136261u; /* FNV-1a */
  for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)name[i]) * 16777619u;
  return hash ^ hash >> 15;
}

static struct wb_name_entry *probe(const wb_names *names, const char *name, size_t length,
                                   uint32_t hash) {
  for (uint32_t i = hash;; i++) {
    struct wb_name_entry *entry = &names->entries[i & (names->capacity - 1)];
    if (!entry->name ||
        (entry->hash == hash && entry->length == length && !memcmp(entry->name, name, length)))
      return entry;
  }
}

static void enlarge(wb_context *context, wb_names *names) {
  wb_names larger = {NULL, names->count, names->capacity ? names->capacity * 2 : 16};
  larger.entries = WB_NEW(context, struct wb_name_entry, larger.capacity);
  for (uint32_t i = 0; i < names->capacity; i++) {
    const struct wb_name_entry *entry = &names->entries[i];
    if (entry->name) *probe(&larger, entry->name, entry->length, entry->hash) = *entry;
  }
  *names = larger;
}

void *wb_names_find(const wb_names *names, const char *name, size_t length) {
  return names->count ? probe(names, name, length, hash_name(name, length))->value : NULL;
}

void **wb_names_slot(wb_context *context, wb_names *names, const char *name, size_t length) {
  if (names->count >= names->capacity / 2) enlarge(context, names);
  uint32_t hash = hash_name(name, length);
  struct wb_name_entry *entry = probe(names, name, length, hash);
  if (!entry->name) {
    *entry = (struct wb_name_entry){name, (uint32_t)length, hash, NULL};
    names->count++;
  }
  return &entry->value;
}
