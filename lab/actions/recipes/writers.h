// The recipes that commands name as their `on_kafka`. A new command may also define its own, with
// recipe.h.
#pragma once

namespace brokerlab::lab {

struct Recipe;

// processes.cpp
void write_up(Recipe& recipe);
void write_down(Recipe& recipe);
void write_start(Recipe& recipe);
void write_stop(Recipe& recipe);
void write_restart(Recipe& recipe);
void write_kill(Recipe& recipe);
void write_pause(Recipe& recipe);
void write_resume(Recipe& recipe);
void write_wipe(Recipe& recipe);
void write_logs(Recipe& recipe);
void write_replicas(Recipe& recipe);
void write_quorum(Recipe& recipe);
void write_quorum_log(Recipe& recipe);
void write_metrics(Recipe& recipe);

// faults.cpp. It adds and removes rules until the hosts have the lab's faults.
void write_faults(Recipe& recipe);

// admin.cpp
void write_topic_create(Recipe& recipe);
void write_topic_describe(Recipe& recipe);
void write_topic_list(Recipe& recipe);
void write_topic_delete(Recipe& recipe);
void write_topic_alter(Recipe& recipe);
void write_topic_config(Recipe& recipe);
void write_broker_config(Recipe& recipe);
void write_preferred_election(Recipe& recipe);
void write_unclean_election(Recipe& recipe);
void write_group_list(Recipe& recipe);
void write_group_describe(Recipe& recipe);
void write_registry_ls(Recipe& recipe);
void write_registry_get(Recipe& recipe);
void write_registry_create(Recipe& recipe);
void write_registry_set(Recipe& recipe);
void write_registry_delete(Recipe& recipe);

// moves.cpp
void write_reassign(Recipe& recipe);

// clients.cpp
void write_metadata(Recipe& recipe);
void write_produce(Recipe& recipe);
void write_consume(Recipe& recipe);
void write_transaction_list(Recipe& recipe);
void write_load_start(Recipe& recipe);
void write_load_stop(Recipe& recipe);

}  // namespace brokerlab::lab
