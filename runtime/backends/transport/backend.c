// The transport back end: the caller carries messages between hosts, and mailboxes within one.
#include "runtime/backends/transport/endpoint.h"

#include <stdlib.h>

typedef struct Transport {
  DistrtEndpoint endpoint;
  // Unused by a session that shares another's.
  DistrtWire wire;
  DistrtNeighbours mail;
} Transport;

static void transport_destroy(void *state) {
  Transport *transport = state;
  distrt_mailboxes_destroy(transport->wire.mailboxes);
  distrt_neighbours_destroy(&transport->mail);
  distrt_endpoint_close(&transport->endpoint);
  free(transport);
}

static DistrtStatus open_mailboxes(Transport *transport) {
  DistrtNeighbours *mail = &transport->mail, *neighbours = &transport->endpoint.neighbours;
  if (!neighbours->may_share)
    return NULL;
  DISTRT_TRY(distrt_neighbours_copy(neighbours, neighbours->channel, mail));
  mail->writable = true;
  int64_t bytes = distrt_mailboxes_bytes(mail);
  bool shared;
  DISTRT_TRY(distrt_neighbours_share(mail, (DistrtWish){bytes, bytes > 0, true}, &shared));
  neighbours->may_share = shared;
  if (!shared || !bytes)
    return NULL;
  transport->wire.mailboxes = distrt_mailboxes_create(mail);
  return transport->wire.mailboxes ? NULL : distrt_out_of_memory();
}

static DistrtStatus connect_to_peers(Transport *transport, const DistrtBackendSetup *setup,
                                     DistrtPlacement *out_placement) {
  Transport *shared = setup->shared;
  if (shared)
    return distrt_endpoint_open(&transport->endpoint, &shared->wire, &shared->endpoint.neighbours,
                                setup, out_placement);
  if (!setup->options->transport)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "the transport back end needs the option transport or share_with");
  transport->wire.transport = *setup->options->transport;
  DISTRT_TRY(
      distrt_endpoint_open(&transport->endpoint, &transport->wire, NULL, setup, out_placement));
  return open_mailboxes(transport);
}

static DistrtStatus transport_create(const DistrtBackendSetup *setup,
                                     DistrtPlacement *out_placement, void **out_state) {
  Transport *transport = calloc(1, sizeof *transport);
  if (!transport)
    return distrt_out_of_memory();
  DistrtStatus status = connect_to_peers(transport, setup, out_placement);
  if (status)
    transport_destroy(transport);
  else
    *out_state = transport;
  return status;
}

const DistrtBackend distrt_backend = {
    DISTRT_ENDPOINT_ENTRIES,
    .create = transport_create,
    .abort = distrt_endpoint_abort,
    .destroy = transport_destroy,
};
