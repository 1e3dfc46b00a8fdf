/** For whoever starts the server. By default V8 lets garbage pile up to several times what is live, and each save makes much. */
export const SERVER_FLAG = '--heap-growing-percent=40';
