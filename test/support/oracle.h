/* The rules of docs/rules.md, byte by byte and with no shortcut, and requests to try them on. */
#ifndef TEST_SUPPORT_ORACLE_H
#define TEST_SUPPORT_ORACLE_H

#include "warpbank/model.h"

/* The cost of a valid request, less its evidence. */
wb_cost oracle_cost(const wb_arch *arch, const wb_request *request);

/* The real generations, then imaginary ones. False past the last. */
bool oracle_arch(int index, wb_arch *arch);
int oracle_arch_count(void);

/* An operation and a width that the generation has. */
void random_kind(uint64_t *seed, const wb_arch *arch, wb_request *request);
uint32_t random_mask(uint64_t *seed);
/* Gives a request with an operation and a width a mask and valid addresses, of many shapes. */
void random_lanes(uint64_t *seed, const wb_arch *arch, wb_request *request);

#endif
