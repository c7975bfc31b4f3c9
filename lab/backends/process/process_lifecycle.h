// Makes, stops and deletes a lab of real processes. Ctrl-C does not cut a stop or a deletion short.
#pragma once
#include "lab/backends/process/lab.h"
#include "lab/cluster/files.h"
#include "lab/cluster/lifecycle.h"

namespace brokerlab::lab {

class ProcessLifecycle : public Lifecycle {
 public:
  explicit ProcessLifecycle(LabHandle& lab) : lab_(lab) {}

  [[nodiscard]] bool exists() override { return is_lab(lab_.folder()); }
  [[nodiscard]] const LabSettings& settings() override { return lab_.open().settings(); }
  [[nodiscard]] std::string incarnation() override;
  [[nodiscard]] bool is_open() override { return lab_.is_open(); }
  void close() override { lab_.close(); }

  void prepare_for_up(Context& context) override;
  void upgrade_settings(Context& context) override;
  void store_settings(Context& context, const LabSettings& settings,
                      std::optional<bool> serves_other_users) override;
  void clear_leftovers(EventId cause) override;

  [[nodiscard]] Contents contents() override;
  void shut_down(Context& context, Event event) override;
  void purge(Context& context) override;  // It works on a lab that is too damaged to open.

 private:
  bool lock(Context& context, Needs needs) override;
  void unlock() override;
  [[nodiscard]] bool try_to_lock(Needs needs, Descriptor& folder) const;
  void finish_purge();

  LabHandle& lab_;
  Descriptor locked_folder_;  // The kernel frees the lock when its holder dies.
  int lock_depth_ = 0;
};

// While this file exists, a new lab has only some of its brokers' folders.
[[nodiscard]] inline std::string half_made_file(const std::string& lab) {
  return lab + "/lab.being-made";
}

}  // namespace brokerlab::lab
