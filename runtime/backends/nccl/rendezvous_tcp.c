// Each rank connects to rank 0, says who it is, and is told the id. Rank 0 speaks first, so that
// nothing is ever sent to another job's server.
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
  int32_t job, rank, world;
  char id[DISTRT_ID_BYTES]; // from rank 0
} Greeting;

typedef struct Server {
  const DistrtRendezvous *meeting;
  const char *host;
  struct addrinfo *addresses;
  const int *ports;
  int port_count;
} Server;

// A port that the user has named is this job's alone, and a tunnel may give it several numbers.
static int32_t job_of(const Server *server) {
  return server->port_count > 1 ? server->ports[0] : 0;
}

static bool is_ready(int socket, short events, int milliseconds) {
  return poll(&(struct pollfd){.fd = socket, .events = events}, 1, milliseconds) == 1;
}

static bool greet(int socket, const Server *server, bool with_id) {
  const DistrtRendezvous *meeting = server->meeting;
  Greeting greeting = {.job = job_of(server), .rank = meeting->rank, .world = meeting->world};
  memcpy(greeting.magic, DISTRT_RENDEZVOUS_MAGIC, DISTRT_MAGIC_BYTES);
  if (with_id)
    memcpy(greeting.id, meeting->id, DISTRT_ID_BYTES);
  return is_ready(socket, POLLOUT, STALL_MS) &&
         send(socket, &greeting, sizeof greeting, MSG_NOSIGNAL) == sizeof greeting;
}

static bool hear(int socket, const Server *server, Greeting *out_greeting) {
  for (size_t done = 0; done < sizeof *out_greeting;) {
    ssize_t got = is_ready(socket, POLLIN, STALL_MS)
                      ? recv(socket, (char *)out_greeting + done, sizeof *out_greeting - done, 0)
                      : 0;
    if (got <= 0)
      return false;
    done += (size_t)got;
  }
  return !memcmp(out_greeting->magic, DISTRT_RENDEZVOUS_MAGIC, DISTRT_MAGIC_BYTES) &&
         out_greeting->job == job_of(server);
}

static void set_port(struct addrinfo *address, int port) {
  if (address->ai_family == AF_INET6)
    ((struct sockaddr_in6 *)address->ai_addr)->sin6_port = htons((uint16_t)port);
  else
    ((struct sockaddr_in *)address->ai_addr)->sin_port = htons((uint16_t)port);
}

static int open_socket(const struct addrinfo *address) {
  return socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

// A rank is served once it has echoed the reply, so one that gave up on it can ask again.
static DistrtStatus serve_one(const Server *server, int client, bool *served) {
  const DistrtRendezvous *meeting = server->meeting;
  Greeting greeting;
  if (!greet(client, server, false) || !hear(client, server, &greeting))
    return NULL;
  bool belongs =
      greeting.world == meeting->world && greeting.rank > 0 && greeting.rank < greeting.world;
  bool told = greet(client, server, belongs);
  if (!belongs)
    return distrt_rendezvous_mismatch(meeting, greeting.rank, greeting.world);
  int rank = greeting.rank;
  served[rank] |= told && hear(client, server, &greeting);
  return NULL;
}

static DistrtStatus serve(const Server *server, int listener) {
  const DistrtRendezvous *meeting = server->meeting;
  bool *served = calloc((size_t)meeting->world, sizeof *served);
  if (!served)
    return distrt_out_of_memory();
  DistrtStatus status = NULL;
  for (int awaited = 1; awaited < meeting->world && !status;) {
    int client = is_ready(listener, POLLIN, ACCEPT_MS)
                     ? accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)
                     : -1;
    if (client >= 0) {
      status = serve_one(server, client, served);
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

// Returns a socket, or else minus the error.
static int listen_on(const Server *server, int port) {
  int error = 0;
  for (struct addrinfo *address = server->addresses; address && error != EADDRINUSE;
       address = address->ai_next) {
    widen_if_named(server->host, address);
    set_port(address, port);
    int listener = open_socket(address), reuse = 1;
    if (listener >= 0 && !setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) &&
        !bind(listener, address->ai_addr, address->ai_addrlen) && !listen(listener, SOMAXCONN))
      return listener;
    error = errno;
    if (listener >= 0)
      close(listener);
  }
  return -error;
}

static DistrtStatus listen_and_serve(const Server *server) {
  int listener = -EADDRINUSE;
  for (int i = 0; i < server->port_count && listener == -EADDRINUSE; i++)
    listener = listen_on(server, server->ports[i]);
  if (listener < 0)
    return distrt_error(
        DISTRT_UNAVAILABLE,
        "rank 0 cannot listen on %s: %s; pass --rendezvous with its own host and a free port",
        server->meeting->place, strerror(-listener));
  DistrtStatus status = serve(server, listener);
  close(listener);
  return status;
}

static bool ask(const Server *server, const struct addrinfo *address, Greeting *out_reply) {
  int socket = open_socket(address);
  if (socket < 0)
    return false;
  bool answered =
      (!connect(socket, address->ai_addr, address->ai_addrlen) || errno == EINPROGRESS) &&
      hear(socket, server, out_reply) && greet(socket, server, false) &&
      hear(socket, server, out_reply);
  if (answered)
    greet(socket, server, false);
  close(socket);
  return answered;
}

static DistrtStatus ask_until_answered(const Server *server) {
  const DistrtRendezvous *meeting = server->meeting;
  for (int i = 0;; i = (i + 1) % server->port_count) {
    for (struct addrinfo *address = server->addresses; address; address = address->ai_next) {
      Greeting reply;
      set_port(address, server->ports[i]);
      if (!ask(server, address, &reply))
        continue;
      memcpy(meeting->id, reply.id, DISTRT_ID_BYTES);
      return reply.world == meeting->world ? NULL
                                           : distrt_rendezvous_mismatch(meeting, 0, reply.world);
    }
    DISTRT_TRY(distrt_rendezvous_pause(meeting, 0));
  }
}

DistrtStatus distrt_rendezvous_tcp(const DistrtRendezvous *meeting, const char *host,
                                   const int *ports, int port_count) {
  Server server = {meeting, host, NULL, ports, port_count};
  int error =
      getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &server.addresses);
  if (error)
    return distrt_error(DISTRT_UNAVAILABLE, "cannot find the host of the rendezvous %s: %s",
                        meeting->place, gai_strerror(error));
  DistrtStatus status =
      meeting->rank == 0 ? listen_and_serve(&server) : ask_until_answered(&server);
  freeaddrinfo(server.addresses);
  return status;
}
