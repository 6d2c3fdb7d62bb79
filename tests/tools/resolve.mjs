// SPDX-License-Identifier: LGPL-2.1-or-later
//
// Lets a script anywhere import the pinned packages, beside which this file is installed.
// NODE_PATH would do that for require() only.

import { registerHooks } from 'node:module';

registerHooks({
  resolve(specifier, context, nextResolve) {
    try {
      return nextResolve(specifier, context);
    } catch (error) {
      if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
      return nextResolve(specifier, { ...context, parentURL: import.meta.url });
    }
  },
});
