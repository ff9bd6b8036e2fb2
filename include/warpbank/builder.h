/* Expressions built node by node, for compilers that already hold a tree. */
#ifndef WARPBANK_BUILDER_H
#define WARPBANK_BUILDER_H

#include "pattern.h"

WB_BEGIN_API

WB_END_API

#endif
