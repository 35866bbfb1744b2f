/* Judges what threads did to a queue: could a plain sequential queue have given the same answers,
 * with each call taking effect at some moment between its start and its end? That one question
 * covers lost and doubled items, their order, the bound, and a false "full" or "empty". */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include <stdint.h>

enum answer {
    PUSHED,
    WAS_FULL,
    WAS_CLOSED,
    POPPED,
    WAS_EMPTY,
    WAS_NOT_EMPTY,
    CLOSED_IT,
};

struct call {
    enum answer answer;
    uintptr_t item;
    /* A push that overlaps a change of capacity may go by either value. */
    int64_t least_capacity;
    int64_t most_capacity;
    int thread;
    int began;
    int ended;
};

void history_reset(void);
struct call *history_begin(void);
void history_end(struct call *call, enum answer answer);

/* Fails the run unless the answers can be explained. */
void history_judge(void);

#endif
