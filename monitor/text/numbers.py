"""Numbers written as words."""

from monitor.text.normalise import words

# Stored story keys depend on this table, so it may not change.
NUMBER_WORDS = {
    word: value
    for value, spellings in {
        1: "واحد واحدة",
        2: "اثنان اثنين اثنتان اثنتين اثنا اثني اثنتا اثنتي",
        3: "ثلاث ثلاثة",
        4: "أربع أربعة",
        5: "خمس خمسة",
        6: "ست ستة",
        7: "سبع سبعة",
        8: "ثمان ثماني ثمانية",
        9: "تسع تسعة",
        10: "عشر عشرة",
        20: "عشرون عشرين",
        30: "ثلاثون ثلاثين",
        40: "أربعون أربعين",
        50: "خمسون خمسين",
        60: "ستون ستين",
        70: "سبعون سبعين",
        80: "ثمانون ثمانين",
        90: "تسعون تسعين",
        100: "مئة مائة",
        200: "مئتا مئتي مئتان مئتين مائتا مائتي مائتان مائتين",
    }.items()
    for word in words(spellings)
}
