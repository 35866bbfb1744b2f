/* All the processes below this one, whatever their group or session. */
#ifndef TOOLS_RONDO_DESCENDANTS_H
#define TOOLS_RONDO_DESCENDANTS_H

/* From now on, one whose parent dies becomes this process's child, and so cannot slip away. */
int adopt_descendants(void);

void signal_descendants(int signal);

/* Returns once none is left. */
void kill_descendants(void);

#endif
