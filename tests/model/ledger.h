/* The tasks of one run of a pool, and what became of each. */
#ifndef MODEL_LEDGER_H
#define MODEL_LEDGER_H

#include <rondo/rondo.h>

struct ledger {
    int submitting; /* calls that have not returned */
    int accepted;
    int refused;
    int refused_as_full;
    int started;
    int at_gates;
    int finished;
    int dropped;
};

extern struct ledger ledger;

/* With `ordered`, a task that starts before an earlier one of its submitter fails the run. */
void ledger_reset(bool ordered);

/* `kind` is one of the letters in pool_scenario.h. */
void ledger_submit(rondo_pool *pool, char kind);

/* The pool's .on_drop. */
void ledger_note_drop(const rondo_task_report *report, void *unused);

/* Opens the next of the two gates. */
void ledger_open_gate(void);
void ledger_call_the_suspended(void);

/* Fails the run unless every accepted task has ended once, and no other has been touched. */
void ledger_audit(void);

#endif
