// CANN's system logs, on which projects build log macros of their own. As on a card by default, only errors are kept.
#pragma once

#include "wbhost/standard.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 16
#define DLOG_TYPE_DEBUG 0
#define MSG_LENGTH 1024
#define LOG_TYPES_H_

enum { GE = 45, ASCENDCL = 48, OP = 63 };
enum aclLogLevel { ACL_DEBUG, ACL_INFO, ACL_WARNING, ACL_ERROR };

namespace wbhost {

// Prints one line of the log. `file` is null where the text has its own place.
void print_error(const char* file, int line, const char* format, ...);

template <class T>
const T& printable(const T& value) {
    return value;
}
inline const char* printable(const std::string& text) { return text.c_str(); }

template <class Format, class... Arguments>
void log(int level, const char* file, int line, const Format& format, Arguments... arguments) {
    if (level == DLOG_ERROR) print_error(file, line, printable(format), printable(arguments)...);
}

}  // namespace wbhost

extern "C" {
int32_t CheckLogLevel(int32_t module, int32_t level);
int32_t AlogCheckDebugLevel(uint32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
int32_t AlogRecord(uint32_t module, uint32_t type, int32_t level, const char* format, ...);
void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line, const char* format, ...);
}

#define WB_LOG_ERROR(...) ::wbhost::log(DLOG_ERROR, __FILE__, __LINE__, __VA_ARGS__)
#define WB_NOT_LOGGED \
    do {              \
    } while (0)

#define dlog_error(module, ...) WB_LOG_ERROR(__VA_ARGS__)
#define dlog_warn(...) WB_NOT_LOGGED
#define dlog_info(...) WB_NOT_LOGGED
#define dlog_debug(...) WB_NOT_LOGGED
#define DlogSub(module, part, level, ...) ::wbhost::log(level, __FILE__, __LINE__, __VA_ARGS__)

// A report to the calling framework repeats what was just logged.
#define REPORT_INNER_ERR_MSG(...) WB_NOT_LOGGED
#define REPORT_INNER_ERROR(...) WB_NOT_LOGGED
#define REPORT_CALL_ERROR(...) WB_NOT_LOGGED
#define REPORT_PREDEFINED_ERR_MSG(...) WB_NOT_LOGGED
