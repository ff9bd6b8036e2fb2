/* What the two halves of warpbank_assert.h share. */
#ifndef WB_REPORT_ASSERTION_H
#define WB_REPORT_ASSERTION_H

#include "warpbank_assert.h"

/* The subject's `index`, with a parameter for each symbol. */
wb_status wb_subject_compile(const wb_subject *subject, wb_pattern **pattern, wb_error *error);
/* For a subject that is a kernel or has symbols. If the claim does not hold, reports why. */
bool wb_whole_claim_holds(const wb_subject *subject, const wb_arch *arch, wb_claim claim,
                          uint64_t figure, wb_report report);

#endif
