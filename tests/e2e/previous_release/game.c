// A game that was compiled against release 0.2.0, and that is run on either version's library.
//   game talk TOKEN FILE               says the file, and prints the frames that it sent
//   game listen TOKEN                  prints what it knows of the first transmission, once that has ended
//   game settings FILE [KEY VALUE]...  saves any changes to the file, and prints every setting in it
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wilco/wilco.h>

enum { BLOCK_MS = 10, BLOCK_SAMPLES = 2 * WILCO_SAMPLE_RATE * BLOCK_MS / 1000 };

static void check(wilco_result result) {
  if (result == WILCO_OK) return;
  fprintf(stderr, "%s\n", wilco_last_error());
  exit(1);
}

static wilco_client* join(const char* token) {
  wilco_client_options options;
  wilco_client_options_init(&options);
  wilco_client* client = NULL;
  check(wilco_client_create(&options, &client));
  check(wilco_client_join(client, token));
  return client;
}

// Plays until an event of that type comes. Returns the loudest sample.
static float play_until(wilco_client* client, wilco_event_type last) {
  float peak = 0;
  for (wilco_event_type type = -1; type != last;) {
    float block[BLOCK_SAMPLES];
    check(wilco_client_pull(client, block, BLOCK_SAMPLES));
    for (int i = 0; i < BLOCK_SAMPLES; ++i) peak = block[i] > peak ? block[i] : peak;
    const wilco_event* event = wilco_client_wait_event(client, BLOCK_MS);
    if (event == NULL) continue;
    type = event->type;
    if (type == WILCO_EVENT_CONNECTED) printf("relay=%s\n", event->relay);
    if (type == WILCO_EVENT_TRANSMISSION_STARTED) printf("subtitle=%s\n", event->talker.subtitle);
    fflush(stdout);
    wilco_free(event);
  }
  return peak;
}

static void finish(wilco_client* client) {
  wilco_stats stats;
  check(wilco_client_stats(client, &stats));
  const wilco_hud* hud = wilco_client_hud(client);
  printf("player=%s\nsent=%" PRIu64 "\nreceived=%" PRIu64 "\n", hud->player, stats.frames_sent,
         stats.frames_received);
  wilco_free(hud);
  wilco_client_destroy(client);
}

static void talk(const char* token, const char* file) {
  wilco_sound* speech = NULL;
  check(wilco_sound_load(file, &speech));
  wilco_client* client = join(token);
  check(wilco_client_say(client, NULL, speech, "Radio check", 30000, NULL));
  wilco_sound_destroy(speech);
  play_until(client, WILCO_EVENT_SPEECH_ENDED);
  finish(client);
}

static void listen_once(const char* token) {
  wilco_client* client = join(token);
  check(wilco_client_set(client, "radio_effect", "false"));
  printf("peak=%f\n", play_until(client, WILCO_EVENT_TRANSMISSION_ENDED));
  finish(client);
}

static void edit_settings(const char* file, char** changes) {
  wilco_settings* settings = NULL;
  check(wilco_settings_load(file, &settings));
  for (char** change = changes; *change != NULL; change += 2) {
    check(wilco_settings_set(settings, change[0], change[1]));
  }
  if (*changes != NULL) check(wilco_settings_save(settings, file));
  const wilco_setting_list* list = wilco_settings_entries(settings);
  for (size_t i = 0; i < list->count; ++i) printf("%s=%s\n", list->entries[i].key, list->entries[i].value);
  wilco_free(list);
  wilco_settings_destroy(settings);
}

int main(int argc, char** argv) {
  if (argc == 4 && strcmp(argv[1], "talk") == 0) {
    talk(argv[2], argv[3]);
  } else if (argc == 3 && strcmp(argv[1], "listen") == 0) {
    listen_once(argv[2]);
  } else if (argc >= 3 && argc % 2 == 1 && strcmp(argv[1], "settings") == 0) {
    edit_settings(argv[2], argv + 3);
  } else {
    return 2;
  }
  return 0;
}
