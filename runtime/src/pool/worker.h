/* The one worker loop. */
#ifndef FW_POOL_WORKER_H
#define FW_POOL_WORKER_H

/* The whole life of a seat's thread, which begins asleep. */
void *fw_worker_main(void *its_seat);

#endif
