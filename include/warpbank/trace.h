/* Traces: requests as lines of text. */
#ifndef WARPBANK_TRACE_H
#define WARPBANK_TRACE_H

#include "model.h"

WB_BEGIN_API

WB_END_API

#endif
