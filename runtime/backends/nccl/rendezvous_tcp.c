// Each rank connects to rank 0, says who it is, and is told the id.
#include "runtime/backends/nccl/rendezvous.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// A connection that stalls for this long is dropped, and a real rank then tries again.
enum { STALL_MS = 1000, ACCEPT_MS = 50 };

typedef struct Greeting {
  char magic[DISTRT_MAGIC_BYTES];
  int32_t rank, world;
  char id[DISTRT_ID_BYTES]; // from rank 0
} Greeting;

static bool is_ready(int socket, short events, int milliseconds) {
  return poll(&(struct pollfd){.fd = socket, .events = events}, 1, milliseconds) == 1;
}

static bool greet(int socket, const DistrtRendezvous *meeting, bool with_id) {
  Greeting greeting = {.rank = meeting->rank, .world = meeting->world};
  memcpy(greeting.magic, DISTRT_RENDEZVOUS_MAGIC, DISTRT_MAGIC_BYTES);
  if (with_id)
    memcpy(greeting.id, meeting->id, DISTRT_ID_BYTES);
  return is_ready(socket, POLLOUT, STALL_MS) &&
         send(socket, &greeting, sizeof greeting, MSG_NOSIGNAL) == sizeof greeting;
}

static bool hear(int socket, Greeting *out_greeting) {
  for (size_t done = 0; done < sizeof *out_greeting;) {
    ssize_t got = is_ready(socket, POLLIN, STALL_MS)
                      ? recv(socket, (char *)out_greeting + done, sizeof *out_greeting - done, 0)
                      : 0;
    if (got <= 0)
      return false;
    done += (size_t)got;
  }
  return !memcmp(out_greeting->magic, DISTRT_RENDEZVOUS_MAGIC, DISTRT_MAGIC_BYTES);
}

static int open_socket(const struct addrinfo *address) {
  return socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

// A rank is served once it has echoed the reply, so one that gave up on it can ask again.
static DistrtStatus serve_one(const DistrtRendezvous *meeting, int client, bool *served) {
  Greeting greeting;
  if (!hear(client, &greeting))
    return NULL;
  bool belongs =
      greeting.world == meeting->world && greeting.rank > 0 && greeting.rank < greeting.world;
  bool told = greet(client, meeting, belongs);
  if (!belongs)
    return distrt_rendezvous_mismatch(meeting, greeting.rank, greeting.world);
  int rank = greeting.rank;
  served[rank] |= told && hear(client, &greeting);
  return NULL;
}

static DistrtStatus serve(const DistrtRendezvous *meeting, int listener) {
  bool *served = calloc((size_t)meeting->world, sizeof *served);
  if (!served)
    return distrt_out_of_memory();
  DistrtStatus status = NULL;
  for (int awaited = 1; awaited < meeting->world && !status;) {
    int client = is_ready(listener, POLLIN, ACCEPT_MS)
                     ? accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)
                     : -1;
    if (client >= 0) {
      status = serve_one(meeting, client, served);
      close(client);
    }
    int before = awaited;
    while (awaited < meeting->world && served[awaited])
      awaited++;
    if (!status && awaited == before &&
        (client < 0 || distrt_watch_expired(meeting->watch, meeting->since_ns)))
      status = distrt_rendezvous_pause(meeting, awaited);
  }
  free(served);
  return status;
}

// A host's own name often resolves to loopback on that host alone, so for a name rank 0 listens on
// every interface. For an address or `localhost` it listens only there.
static void widen_if_named(const char *host, struct addrinfo *address) {
  struct addrinfo *numeric;
  if (!getaddrinfo(host, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &numeric))
    freeaddrinfo(numeric);
  else if (!strcmp(host, "localhost"))
    return;
  else if (address->ai_family == AF_INET)
    ((struct sockaddr_in *)address->ai_addr)->sin_addr.s_addr = INADDR_ANY;
  else if (address->ai_family == AF_INET6)
    ((struct sockaddr_in6 *)address->ai_addr)->sin6_addr = in6addr_any;
}

static DistrtStatus listen_and_serve(const DistrtRendezvous *meeting, const char *host,
                                     struct addrinfo *addresses) {
  int error = 0;
  for (struct addrinfo *address = addresses; address && error != EADDRINUSE;
       address = address->ai_next) {
    widen_if_named(host, address);
    int listener = open_socket(address), reuse = 1;
    bool listening =
        listener >= 0 && !setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) &&
        !bind(listener, address->ai_addr, address->ai_addrlen) && !listen(listener, SOMAXCONN);
    error = errno;
    DistrtStatus status = listening ? serve(meeting, listener) : NULL;
    if (listener >= 0)
      close(listener);
    if (listening)
      return status;
  }
  return distrt_error(
      DISTRT_UNAVAILABLE,
      "rank 0 cannot listen on %s: %s; pass --rendezvous with its own host and a free port",
      meeting->place, strerror(error));
}

static bool ask(const DistrtRendezvous *meeting, const struct addrinfo *address,
                Greeting *out_reply) {
  int server = open_socket(address);
  if (server < 0)
    return false;
  // A socket may connect to itself while nothing listens, and then hears its own rank.
  bool answered =
      (!connect(server, address->ai_addr, address->ai_addrlen) || errno == EINPROGRESS) &&
      greet(server, meeting, false) && hear(server, out_reply) && out_reply->rank == 0;
  if (answered)
    greet(server, meeting, false);
  close(server);
  return answered;
}

static DistrtStatus ask_until_answered(const DistrtRendezvous *meeting,
                                       const struct addrinfo *addresses) {
  for (;;) {
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
      Greeting reply;
      if (!ask(meeting, address, &reply))
        continue;
      memcpy(meeting->id, reply.id, DISTRT_ID_BYTES);
      return reply.world == meeting->world ? NULL
                                           : distrt_rendezvous_mismatch(meeting, 0, reply.world);
    }
    DISTRT_TRY(distrt_rendezvous_pause(meeting, 0));
  }
}

DistrtStatus distrt_rendezvous_tcp(const DistrtRendezvous *meeting, const char *host,
                                   const char *port) {
  struct addrinfo *addresses, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  int error = getaddrinfo(host, port, &hints, &addresses);
  if (error)
    return distrt_error(DISTRT_UNAVAILABLE, "cannot find the host of the rendezvous %s: %s",
                        meeting->place, gai_strerror(error));
  DistrtStatus status = meeting->rank == 0 ? listen_and_serve(meeting, host, addresses)
                                           : ask_until_answered(meeting, addresses);
  freeaddrinfo(addresses);
  return status;
}
