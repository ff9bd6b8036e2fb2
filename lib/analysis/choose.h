/* Which launches to analyse. */
#ifndef WB_ANALYSIS_CHOOSE_H
#define WB_ANALYSIS_CHOOSE_H

#include "analysis/launch.h"

typedef struct wb_choice {
  WB_LIST(wb_stated_launch) launches; /* each has a block */
  wb_notes skipped;                   /* in `home` */
} wb_choice;

/* A block in the options replaces the file's own launches; other options amend them. */
wb_choice wb_choose_launches(wb_context *home, wb_context *scratch, wb_module *module,
                             const wb_options *options);

#endif
