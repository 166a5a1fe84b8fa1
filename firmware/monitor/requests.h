#ifndef MONITOR_REQUESTS_H
#define MONITOR_REQUESTS_H

// Waits for one request from the host, and serves it.
void request_serve(void);

#endif
