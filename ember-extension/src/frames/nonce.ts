// Marks the scripts in markup, for the policy of guest/guards/nonces.ts.
//
// The nonce is no secret, as an app may run any script. An address just has no place to carry one.

export const NONCE = 'ember';

export const withNonces = (markup: string): string => markup.replace(/<script(?=[\s/>])/gi, `$& nonce=${NONCE} `);
