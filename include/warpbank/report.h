/* Results and errors as text. */
#ifndef WARPBANK_REPORT_H
#define WARPBANK_REPORT_H

#include "analysis.h"

WB_BEGIN_API

WB_END_API

#endif
