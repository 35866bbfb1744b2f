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

/* Starts threads. A server that is down gives no error until the first call. */
int open_store_operand(struct store_operand *operand);

void close_store_operand(struct store_operand *operand);

#endif
