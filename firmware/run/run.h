// The service behind `halfword run`: loads a program, starts it, and serves its ecalls.
#ifndef RUN_RUN_H
#define RUN_RUN_H

void run_serve(void);

#endif
