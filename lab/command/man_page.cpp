#include "lab/command/man_page.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/base/usage.h"
#include "brokerd/base/version.h"
#include "lab/command/help.h"
#include "lab/command/vocabulary.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kManOpening = R"(.TH CTL 1 "" "Brokerlab {}"
.ad l
.nh
.SH NAME
ctl \- run a small Kafka cluster, break it, and see what it does
.SH SYNOPSIS
.B ctl
[\fB\-\-lab\fR \fIDIR\fR] [\fB\-\-json\fR] \fICOMMAND\fR ...
.SH DESCRIPTION
A lab is a few brokers, their registry and their data, all in one folder.
\fBctl\fR alone says what to do next, \fBctl course next\fR plays the next lesson,
and \fBctl up\fR starts a lab of your own.
.TP
.BI \-\-lab " DIR"
The lab's folder.
Without it, that is $BROKERLAB_DIR, or else $XDG_STATE_HOME/brokerlab/default.
.TP
.B \-\-json
Print one JSON document, or one a line for a stream.
.TP
.BR \-\-help ", " \-\-version
Print that, and do nothing else.
)";

constexpr const char* kManClosing = R"(.SH EXIT STATUS
0 if done; 1 if refused, or an expectation failed; 2 for bad usage; 130 if interrupted.
.SH SEE ALSO
.BR brokerd (1),
.BR kcat (1),
and the manual in share/doc/brokerlab.)";

constexpr const char* kBrokerdPage = R"(.TH BROKERD 1 "" "Brokerlab {}"
.SH NAME
brokerd \- a small broker that behaves as Apache Kafka 3.9 does in ZooKeeper mode
.SH SYNOPSIS
{}.SH DESCRIPTION
.nf
{}.fi
.SH SEE ALSO
.BR ctl (1),
and settings.md in share/doc/brokerlab/docs.)";

// Lines of text that troff shows as they are.
std::string troff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '"':
        escaped += "\\(dq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '\n':
        escaped += "\n\\&";
        break;
      default:
        escaped += c;
    }
  }
  return escaped + '\n';
}

std::string man_entry(const Command& command) {
  std::string entry = ".SS\n" + troff(usage_of(command)) + troff(command.summary + ".");
  for (const Parameter& parameter : command.parameters) {
    entry += ".TP\n.B " + troff(label_of(parameter)) + troff(explanation_of(parameter));
  }
  if (!command.details.empty()) entry += ".PP\n.nf\n" + troff(command.details) + ".fi\n";
  return entry + ".PP\n" + troff("Example: ctl " + command.example);
}

}  // namespace

std::string brokerd_man_page() {
  return fmt::format(fmt::runtime(kBrokerdPage), kVersion, troff(kBrokerdSynopsis),
                     troff(kBrokerdDetails));
}

std::string ctl_man_page() {
  std::string page = fmt::format(fmt::runtime(kManOpening), kVersion);
  for (const CommandGroup& group : command_groups()) {
    page += ".SH\n" + troff(group.title);
    for (const Command& command : group.commands) {
      if (command.use != Command::Use::kInternal) page += man_entry(command);
    }
  }
  return page + kManClosing;
}

}  // namespace brokerlab::lab
