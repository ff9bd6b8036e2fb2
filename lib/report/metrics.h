/* A launch's totals as the profilers name them, its efficiency and its time. */
#ifndef WB_REPORT_METRICS_H
#define WB_REPORT_METRICS_H

#include "report/page.h"

void wb_page_metrics(wb_page *page, const wb_launch *launch);

#endif
