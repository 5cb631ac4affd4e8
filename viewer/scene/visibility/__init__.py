"""The rules for what shows at a pixel, which drawing and picking both follow."""
