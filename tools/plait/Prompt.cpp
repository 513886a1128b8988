// The interactive shell: line editing, history and completion, on libedit.

#include "Session.h"
#include "StatementScanner.h"

#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>

namespace plait::shell {
namespace {

constexpr int kHistorySize = 2000;

/// Empty where no history is to be kept.
std::string historyPath() {
  if (const char *path = std::getenv("PLAIT_HISTORY"))
    return path;
  const char *home = std::getenv("HOME");
  return home ? std::string(home) + "/.plait_history" : "";
}

/// Completes the name of a dot command, and anything else as a file's.
unsigned char complete(EditLine *editor, int key) {
  const LineInfo *line = el_line(editor);
  const std::string typed(line->buffer, line->cursor);
  // A tab that indents, or that has more input right behind it, was pasted.
  pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  if (typed.find_first_not_of(" \t") == std::string::npos ||
      poll(&input, 1, 0) > 0) {
    el_insertstr(editor, "\t");
    return CC_REFRESH;
  }
  if (!isCommand(typed) || typed.find(' ') != std::string::npos)
    return _el_fn_complete(editor, key);

  std::vector<std::string> names = commandNames();
  std::erase_if(names, [&](auto &name) { return !name.starts_with(typed); });
  if (names.size() != 1)
    return CC_ERROR;
  el_insertstr(editor, (names[0].substr(typed.size()) + ' ').c_str());
  return CC_REFRESH;
}

class LineEditor {
public:
  LineEditor() {
    history(entries.get(), &event, H_SETSIZE, kHistorySize);
    history(entries.get(), &event, H_SETUNIQUE, 1);
    history(entries.get(), &event, H_LOAD, path.c_str());

    EditLine *editor = this->editor.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_PROMPT, &promptOf);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, entries.get());
    el_set(editor, EL_ADDFN, "complete", "Complete a name", &complete);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    el_source(editor, nullptr);
  }

  /// Nothing at the end of the input, and on Ctrl-C.
  std::optional<std::string> readLine(const char *newPrompt) {
    prompt = newPrompt;
    int size = 0;
    const char *line = el_gets(editor.get(), &size);
    return line ? std::optional<std::string>(line) : std::nullopt;
  }

  /// Saves at once, so that the history outlives a killed shell.
  void remember(std::string entry) {
    entry.erase(entry.find_last_not_of(" \t\r\n") + 1);
    if (entry.empty())
      return;
    history(entries.get(), &event, H_ENTER, entry.c_str());
    // libedit makes the file readable by its owner alone.
    history(entries.get(), &event, H_SAVE, path.c_str());
  }

private:
  static const char *promptOf(EditLine *editor) {
    LineEditor *self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return self->prompt;
  }

  /// Prompts go to stderr, so that `plait > file` captures results alone.
  static EditLine *open() { return el_init("plait", stdin, stderr, stderr); }

  std::unique_ptr<History, decltype(&history_end)> entries{history_init(),
                                                           history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{open(), el_end};
  HistEvent event{};
  std::string path = historyPath();
  const char *prompt = "";
};

/// Reads a dot command, or lines until no statement is open. Ctrl-C drops them;
/// the end of the input gives nothing.
std::optional<std::string> readEntry(LineEditor &editor) {
  StatementScanner scanner;
  std::string entry;
  do {
    auto line = editor.readLine(entry.empty() ? "plait> " : "  ...> ");
    if (!line) {
      std::fputc('\n', stderr);
      if (wasInterrupted())
        return "";
      return entry.empty() ? std::nullopt : std::optional(entry);
    }
    if (entry.empty() && isCommand(*line))
      return line;
    entry += *line;
    scanner.scan(*line);
  } while (!scanner.isBetweenStatements());
  return entry;
}

/// libedit drops what the locale cannot decode, and SQL is UTF-8 everywhere.
void useUtf8() {
  if (!std::setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1)
    for (const char *name : {"C.UTF-8", "en_US.UTF-8"})
      if (std::setlocale(LC_CTYPE, name))
        return;
}

} // namespace

void interact(Session &session) {
  useUtf8();
  const std::string release(version());
  std::fprintf(stderr, "Plait %s. Type .help for help.\n", release.c_str());

  LineEditor editor;
  while (!session.hasQuit) {
    forgetInterrupt();
    const std::optional<std::string> entry = readEntry(editor);
    if (!entry)
      return;
    editor.remember(*entry);
    try {
      session.run(*entry, "<input>");
    } catch (const std::exception &error) {
      // The terminal has echoed ^C, and left the cursor behind it.
      if (wasInterrupted())
        std::fputc('\n', stderr);
      printError(error.what());
    }
  }
}

} // namespace plait::shell
