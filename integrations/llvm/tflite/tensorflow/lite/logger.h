// Inlay prints only errors, and always does, so the severity changes nothing.
#ifndef INLAY_TFLITE_LOGGER_H
#define INLAY_TFLITE_LOGGER_H

namespace tflite {

enum LogSeverity : unsigned char {
  TFLITE_LOG_VERBOSE,
  TFLITE_LOG_INFO,
  TFLITE_LOG_WARNING,
  TFLITE_LOG_ERROR,
  TFLITE_LOG_SILENT
};

struct LoggerOptions {
  static void SetMinimumLogSeverity(LogSeverity) {}
};

} // namespace tflite

#endif
