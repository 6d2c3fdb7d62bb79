// SPDX-License-Identifier: LGPL-2.1-or-later
//
// Before version 45 the Shell loads this as a script, so it fetches the module that does the work.

const Me = imports.misc.extensionUtils.getCurrentExtension();

// eslint-disable-next-line no-unused-vars -- the Shell calls it
function init() {
  let started = null;

  return {
    enable() {
      started = import(Me.dir.get_child('tools.js').get_uri()).then((tools) => tools.start());
      started.catch(logError);
    },
    disable() {
      started.then((stop) => stop()).catch(logError);
      started = null;
    },
  };
}
