// Joins a room through the C API, says a sound file, and prints who is on the air meanwhile.
//   hello-c TOKEN FILE
#include <stdio.h>
#include <wilco/wilco.h>

enum { RUNNING = -1, SAID = 0, FAILED = 1 };

static int fail(const char* why) {
  fprintf(stderr, "%s\n", why);
  return FAILED;
}

static int handle(const wilco_event* event) {
  switch (event->type) {
    case WILCO_EVENT_TRANSMISSION_STARTED:
      printf("%s is on %s\n", event->talker.player, event->talker.net);
      return RUNNING;
    case WILCO_EVENT_REFUSED:
      printf("refused: %s\n", wilco_refusal_name(event->refusal));
      return RUNNING;
    case WILCO_EVENT_SPEECH_ENDED:
      if (event->outcome == WILCO_SPEECH_CANCELLED) return RUNNING;  // The disconnection says why.
      printf("%s\n", wilco_speech_outcome_name(event->outcome));
      return event->outcome == WILCO_SPEECH_SAID ? SAID : FAILED;
    case WILCO_EVENT_DISCONNECTED:
      return fail(event->message);
    default:
      return RUNNING;
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return fail("usage: hello-c TOKEN FILE");
  wilco_sound* speech = NULL;
  wilco_client* radio = NULL;
  int status = RUNNING;
  // WILCO_OK is zero. The speech waits for the connection, and then for a free slot.
  if (wilco_sound_load(argv[2], &speech) || wilco_client_create(NULL, &radio) ||
      wilco_client_join(radio, argv[1]) || wilco_client_say(radio, NULL, speech, "Hello", 30000, NULL)) {
    status = fail(wilco_last_error());
  }
  while (status == RUNNING) {
    const wilco_event* event = wilco_client_wait_event(radio, 1000);
    if (event != NULL) status = handle(event);
    wilco_free(event);
  }
  wilco_client_destroy(radio);
  wilco_sound_destroy(speech);
  return status;
}
