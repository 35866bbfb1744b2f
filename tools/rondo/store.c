#include "store.h"

#include <stdlib.h>
#include <string.h>

/* All but the scheme, since a parameter may hold a password too. */
static void wipe(char *url)
{
    char *rest = strstr(url, "://");
    if (rest && strncmp(url, "sqlite:", strlen("sqlite:")) != 0)
        explicit_bzero(rest + strlen("://"), strlen(rest + strlen("://")));
}

int take_store_operand(struct store_operand *operand, char *argument)
{
    operand->url = strdup(argument);
    wipe(argument);
    return operand->url ? rondo_store_check_url(operand->url)
                        : rondo_fail(-ENOMEM, "out of memory");
}

/* What the log would say comes back as the error of a call, and is reported once, there. */
static void keep_quiet(rondo_log_level level, const char *message, void *user)
{
    (void)level, (void)message, (void)user;
}

int open_store_operand(struct store_operand *operand)
{
    int error = rondo_open(&operand->rt, &(rondo_options){.log = keep_quiet});
    return error ? error : rondo_store_open(operand->rt, &operand->store, operand->url);
}

void close_store_operand(struct store_operand *operand)
{
    rondo_close(operand->rt);
    free(operand->url);
}
