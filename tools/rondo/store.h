/* A store that an operand names. */
#ifndef TOOLS_RONDO_STORE_H
#define TOOLS_RONDO_STORE_H

#include <rondo/cluster.h>

/* Start with zeros, and close it after an error too. */
struct store_operand {
    char *url;
    rondo_runtime *rt;
    rondo_store *store;
};

/* Checks the URL and keeps a copy. A server's is wiped from `argument`, where ps would show it. */
int take_store_operand(struct store_operand *operand, char *argument);

/* Opening a SQLite file makes a store of it. This refuses one that is not a store already. */
int check_store_exists(const struct store_operand *operand);

/* Otherwise a socket could take the number of a closed stderr, and be sent the messages. */
void reserve_standard_streams(void);

/* Starts threads. A server that is down gives no error until the first call. */
int open_store_operand(struct store_operand *operand);

void close_store_operand(struct store_operand *operand);

#endif
