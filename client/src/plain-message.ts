const CODE = /`([^`]*)`/g;
/** A name, a number or a constant stands out from a sentence by itself. */
const SELF_EVIDENT = /^(?:[%@!][-\w$.]+|-?\d[\d.e+-]*|true|false|null)$/;

/** The Problems list shows a message as plain text, where backticks are only noise. */
export const plainMessage = (message: string): string =>
  message.replace(CODE, (_, code: string) => (SELF_EVIDENT.test(code) ? code : `‘${code}’`));
