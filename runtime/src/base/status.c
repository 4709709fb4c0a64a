#include <forkwise/status.h>

#define TEXT(name, text) text,
static const char *const texts[] = {FW_STATUS_TABLE(TEXT)};

const char *fw_strerror(fw_status status) {
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}
