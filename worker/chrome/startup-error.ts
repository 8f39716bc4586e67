/** A reason why Chrome cannot start that no retry will mend. The message says what to do. */
export class StartupError extends Error {}
