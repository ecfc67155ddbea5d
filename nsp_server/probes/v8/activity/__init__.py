"""What an action sets off in a tab: requests, errors, page loads, new tabs, dialogs and downloads."""
