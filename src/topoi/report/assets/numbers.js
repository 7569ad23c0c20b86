export const percent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
export const whole = (number) => number.toLocaleString("en");
export const rounded = (number, digits = 3) => number.toLocaleString("en", { maximumSignificantDigits: digits });
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
