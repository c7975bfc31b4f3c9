// A program can be started with its standard input, output or error closed. The next file that it
// opens then gets that number, and whatever it prints goes into that file.
#pragma once
#include <fcntl.h>
#include <unistd.h>

#include <initializer_list>

namespace brokerlab::io {

// Each closed one gets a substitute that cannot be written to. Call it before any file is opened.
inline void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace brokerlab::io
